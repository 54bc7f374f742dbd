"""The HTML table of topics that a library or a model shows as in a notebook."""

from collections.abc import Sequence
from html import escape

#: More rows show more of a large model, but push the notebook's next cell off the screen.
_MAX_ROWS = 30

_CELL = '<td style="text-align:left">{}</td>'
_BAR = '<span style="display:inline-block;height:.6em;border-radius:2px;background:#5b82d6;width:{:.0f}px"></span>'
_LONGEST_BAR_PIXELS = 60


def topics_html(caption: str, topics: Sequence[tuple[int, float, str]]) -> str:
    """Return an HTML table of the largest topics, with a bar for each one's share.

    Args:
        caption: Plain text to stand above the table.
        topics: Each topic's id, its share of the corpus from 0 to 1, and its leading terms as plain text.
    """
    shown = sorted(topics, key=lambda topic: -topic[1])[:_MAX_ROWS]
    largest_share = max((share for _, share, _ in shown), default=0.0)
    rows = [_row("id", "share", "terms")]
    for topic_id, share, terms in shown:
        bar = _BAR.format(_LONGEST_BAR_PIXELS * share / largest_share)
        rows.append(_row(str(topic_id), f"{bar} {share:.1%}", escape(terms)))
    omitted = len(topics) - len(shown)
    footer = f"<p>and {omitted:,} smaller topics</p>" if omitted else ""
    return f"<div><p><b>{escape(caption)}</b></p><table>{''.join(rows)}</table>{footer}</div>"


def _row(*cells: str) -> str:
    return f"<tr>{''.join(map(_CELL.format, cells))}</tr>"
