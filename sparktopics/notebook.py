"""How topics show in a notebook."""

from collections.abc import Sequence
from html import escape

_MOST_ROWS = 30
_CELL = '<td style="text-align:left">{}</td>'
_BAR = (
    '<span style="display:inline-block;height:.6em;border-radius:2px;background:#5b82d6;width:{:.0f}px"></span> {:.1%}'
)


def topics_html(caption: str, topics: Sequence[tuple[int, float, str]]) -> str:
    """From each topic's id, share and words. The largest are shown."""
    largest = sorted(topics, key=lambda topic: -topic[1])[:_MOST_ROWS]
    rows = (
        (str(number), _BAR.format(60 * share / largest[0][1], share), escape(words)) for number, share, words in largest
    )
    body = "".join(f"<tr>{''.join(map(_CELL.format, cells))}</tr>" for cells in (("id", "share", "terms"), *rows))
    rest = f"<p>and {len(topics) - len(largest):,} smaller topics</p>" * (len(topics) > len(largest))
    return f"<div><p><b>{escape(caption)}</b></p><table>{body}</table>{rest}</div>"
