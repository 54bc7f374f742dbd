"""Showing a library in the terminal. Text from a corpus goes through `plain`, which disarms escapes and markup."""

import heapq
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from sparktopics.library.reading import Library


@dataclass(frozen=True)
class TerminalConstants:
    """How much `show` prints."""

    #: The strays to list. More reach down to weaker ones, and push the clusters off the screen.
    max_strays: int = 10
    #: The terms of each topic. More describe it better, but fold its line.
    max_terms: int = 8


TERMINAL = TerminalConstants()

_ZONE_STYLES = {"low": "blue", "middle": "", "high": "yellow"}
#: Unicode's controls, format characters, surrogates, and separators of lines and paragraphs.
_UNPRINTABLE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def printable(text: str) -> str:
    """Return `text` with its control characters written as escapes, so that a corpus cannot steer the terminal."""
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in _UNPRINTABLE_CATEGORIES else character
        for character in text
    )


def plain(value: object, style: str = "") -> Text:
    """Return `value` as printable text in the given `style`. Rich reads no markup in it."""
    return Text(printable(str(value)), style)


def new_table(title: str, *headings: str) -> Table:
    """Return an empty table with this `title`. A column is aligned to the right if its heading starts with ">"."""
    table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(heading.lstrip(">"), justify="right" if heading.startswith(">") else "left", overflow="fold")
    return table


def describe_outcome(library: Library) -> str:
    """Say in one line what the run that returned `library` did: what it published, or that nothing had changed."""
    if not library.is_new:
        return f"Nothing has changed since {_describe_version(library)}"
    published = f"Published {_describe_version(library)}"
    return f"{published}; {_describe_changes(library)}" if library.metadata.parent else published


def versions_table(versions: list[Library]) -> Table:
    """Return a table with a line for each of a library's `versions`, of which the last is the current one."""
    table = new_table("Versions", "version", "created", ">documents", ">topics", "work", "changes", "why")
    for version in versions:
        manifest = version.metadata
        name = version.version.partition("/")[2]
        cells = (
            f"{name} (current)" if version is versions[-1] else name,
            manifest.created,
            f"{manifest.counts.documents:,}",
            f"{manifest.resolved.topics:,}",
            manifest.work,
            _describe_changes(version),
            "; ".join(manifest.reasons),
        )
        table.add_row(*map(plain, cells))
    return table


def show(library: Library, console: Console) -> None:
    """Print the clusters, strongest strays, topics and hierarchy of `library` on `console`.

    Raises:
        LibraryError: The files of a table are not those that were published.
    """
    console.print(plain(_describe_version(library), "bold"), soft_wrap=True)
    topics = library.topics.to_pylist()
    for view in (_clusters_table(library), _strays_table(library), _topics_table(topics), _tree(library, topics)):
        console.print()
        console.print(view)
    show_report_path(library, console)


def show_report_path(library: Library, console: Console) -> None:
    """Print the path of the report of `library` on `console`, if it has one."""
    if library.report:
        console.print(plain(f"Report: {library.report}"), soft_wrap=True)


def _describe_version(library: Library) -> str:
    counts = library.metadata.counts
    resolved = library.metadata.resolved
    documents = f"{counts.documents:,} documents"
    if unplaced := counts.documents - counts.ok:
        documents += f" ({unplaced:,} without usable text)"
    found = f"{resolved.topics:,} topics, {resolved.clusters:,} clusters, {counts.strays:,} strays"
    return f"{library.root / library.version}: {documents}, {counts.terms:,} terms, {found}"


def _describe_changes(library: Library) -> str:
    """The size of the version's change feed; "" if it has none."""
    by_reason = library.metadata.changes
    if not by_reason:
        return ""
    deletes = by_reason["deleted"]
    return f"{sum(by_reason.values()) - deletes:,} upserts, {deletes:,} deletes"


def _topics_table(topics: list[dict[str, Any]]) -> Table:
    table = new_table("Topics", ">id", ">share", "zone", "top terms")
    for topic in topics:
        terms = " ".join(topic["top_terms"][: TERMINAL.max_terms]) or topic["label"]
        table.add_row(
            str(topic["topic_id"]),
            f"{topic['prevalence']:.1%}",
            plain(topic["zone"], _ZONE_STYLES[topic["zone"]]),
            plain(terms, "dim" if topic["is_background"] else ""),
        )
    return table


def _clusters_table(library: Library) -> Table:
    table = new_table("Clusters", ">id", ">documents", "label")
    for cluster in library.clusters.to_pylist():
        table.add_row(str(cluster["cluster"]), f"{cluster['size']:,}", plain(cluster["label"]))
    return table


def _strays_table(library: Library) -> Table | Text:
    """The strongest strays. `documents` is read a file at a time, as it may not fit in memory."""
    parts = library.parts("documents", ["stray_score", "doc_id", "stray_reason", "is_stray"])
    strays = (row for part in parts for row in part.filter(part["is_stray"]).to_pylist())
    table = new_table("Strongest strays", ">score", "reason", "document")
    for stray in heapq.nlargest(TERMINAL.max_strays, strays, key=lambda row: row["stray_score"]):
        table.add_row(f"{stray['stray_score']:.1f}", stray["stray_reason"], plain(stray["doc_id"]))
    return table if table.row_count else Text("No strays.")


def _tree(library: Library, topics: list[dict[str, Any]]) -> Tree:
    """The hierarchy, with each node's largest child first."""
    background_ids = {topic["topic_id"] for topic in topics if topic["is_background"]}
    children = defaultdict(list)
    for node in sorted(library.hierarchy.to_pylist(), key=lambda node: -node["size"]):
        children[node["parent_id"]].append(node)

    def add_children(branch: Tree, parent_id: int | None) -> None:
        for node in children[parent_id]:
            node_id = node["node_id"]
            line = _node_line(node, has_children=bool(children[node_id]), is_background=node_id in background_ids)
            add_children(branch.add(line), node_id)

    tree = Tree(Text("Hierarchy", "bold"))
    add_children(tree, None)
    return tree


def _node_line(node: dict[str, Any], *, has_children: bool, is_background: bool) -> Text:
    remark = "background" if is_background else f"{node['size']:,}"
    if node.get("needs_review"):  # an optional column
        remark += ", label needs review"
    label = plain(node["label"], "bold" if has_children else "")
    return Text.assemble((f"{node['node_id']} ", "dim"), label, (f" ({remark})", "dim"))
