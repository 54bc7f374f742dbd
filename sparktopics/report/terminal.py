"""A library in the terminal."""

import heapq
import unicodedata
from collections import defaultdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from sparktopics.library.reading import Library

_STRAYS = 10
_ZONE_STYLES = {"low": "blue", "middle": "", "high": "yellow"}


def printable(text: str) -> str:
    """Control characters as escapes, so that a corpus cannot steer the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp") else c for c in text)


def plain(value: object, style: str = "") -> Text:
    return Text(printable(str(value)), style)


def summary(library: Library) -> str:
    counts, resolved = library.metadata.counts, library.metadata.resolved
    unplaced = counts.documents - counts.ok
    documents = f"{counts.documents:,} documents" + (f" ({unplaced:,} without usable text)" if unplaced else "")
    found = f"{resolved.topics:,} topics, {resolved.clusters:,} clusters, {counts.strays:,} strays"
    return f"{library.root / library.version}: {documents}, {counts.terms:,} terms, {found}"


def outcome(library: Library) -> str:
    """Of the run that returned it."""
    if not library.is_new:
        return f"Nothing has changed since {summary(library)}"
    return f"Published {summary(library)}" + (f"; {_changes(library)}" if library.metadata.parent else "")


def _changes(library: Library) -> str:
    counts = library.metadata.changes
    return f"{sum(counts.values()) - counts['deleted']:,} upserts, {counts['deleted']:,} deletes" if counts else ""


def versions(kept: list[Library]) -> Table:
    table = table_of("Versions", "version", "created", ">documents", ">topics", "work", "changes", "why")
    for each in kept:
        facts, name = each.metadata, each.version.partition("/")[2] + (" (current)" if each is kept[-1] else "")
        sizes = f"{facts.counts.documents:,}", f"{facts.resolved.topics:,}"
        why = "; ".join(facts.reasons)
        table.add_row(*map(plain, (name, facts.created, *sizes, facts.work, _changes(each), why)))
    return table


def show(library: Library, console: Console) -> None:
    console.print(plain(summary(library), "bold"), soft_wrap=True)
    topics = library.topics.to_pylist()
    for view in (_clusters(library), _strays(library), _topics(topics), _tree(library, topics)):
        console.print()
        console.print(view)
    point_to_report(library, console)


def point_to_report(library: Library, console: Console) -> None:
    if library.report:
        console.print(plain(f"Report: {library.report}"), soft_wrap=True)


def table_of(title: str, *columns: str) -> Table:
    table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False)
    for column in columns:
        table.add_column(column.lstrip(">"), justify="right" if column.startswith(">") else "left", overflow="fold")
    return table


def _topics(topics: list[dict[str, Any]]) -> Table:
    table = table_of("Topics", ">id", ">share", "zone", "top terms")
    for topic in topics:
        zone = plain(topic["zone"], _ZONE_STYLES[topic["zone"]])
        terms = plain(" ".join(topic["top_terms"][:8]) or topic["label"], "dim" if topic["is_background"] else "")
        table.add_row(str(topic["topic_id"]), f"{topic['prevalence']:.1%}", zone, terms)
    return table


def _clusters(library: Library) -> Table:
    table = table_of("Clusters", ">id", ">documents", "label")
    for cluster in library.clusters.to_pylist():
        table.add_row(str(cluster["cluster"]), f"{cluster['size']:,}", plain(cluster["label"]))
    return table


def _strays(library: Library) -> Table | Text:
    parts = library.parts("documents", ["stray_score", "doc_id", "stray_reason", "is_stray"])
    strays = (row for part in parts for row in part.filter(part["is_stray"]).to_pylist())
    table = table_of("Strongest strays", ">score", "reason", "document")
    for stray in heapq.nlargest(_STRAYS, strays, key=lambda row: row["stray_score"]):
        table.add_row(f"{stray['stray_score']:.1f}", stray["stray_reason"], plain(stray["doc_id"]))
    return table if table.row_count else Text("No strays.")


def _tree(library: Library, topics: list[dict[str, Any]]) -> Tree:
    background = {topic["topic_id"] for topic in topics if topic["is_background"]}
    children = defaultdict(list)
    for node in sorted(library.hierarchy.to_pylist(), key=lambda node: -node["size"]):
        children[node["parent_id"]].append(node)

    def grow(branch: Tree, parent: int | None) -> Tree:
        for node in children[parent]:
            number = node["node_id"]
            size = "background" if number in background else f"{node['size']:,}"
            label = plain(node["label"], "bold" if children[number] else "")
            size += ", label needs review" * node.get("needs_review", False)
            grow(branch.add(Text.assemble((f"{number} ", "dim"), label, (f" ({size})", "dim"))), number)
        return branch

    return grow(Tree(Text("Hierarchy", "bold")), None)
