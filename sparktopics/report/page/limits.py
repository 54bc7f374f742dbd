"""The limits on what the report holds, which keep it small whatever the corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Detail(NamedTuple):
    """One level of detail: how many terms and documents the page has, and how long its texts may be."""

    terms: int  # of a node, cluster or stray; and of a topic, for each position of the relevance slider
    searchable: int  # further terms that a search can find, the most frequent in the corpus
    documents: int  # examples of each topic and cluster
    characters: int  # of an id, title, label or term

    def shorten(self, value: object, length_factor: int = 1) -> str:
        """Return `value` as text of at most `length_factor` times `characters`. Bytes are written in hexadecimal."""
        text = value.hex() if isinstance(value, bytes | bytearray) else str(value)
        max_length = length_factor * self.characters
        return text if len(text) <= max_length else f"{text[: max_length - 1]}…"

    def shorten_terms(self, terms: Iterable[str]) -> list[str]:
        """Return as many of the first `terms` as this level allows, each shortened."""
        return [self.shorten(term) for term in terms][: self.terms]


@dataclass(frozen=True)
class PageConstants:
    """How much the report holds. Raising any of these makes the page larger."""

    #: These are tried in turn until the page is small enough. More levels lose less at each, but take longer to try.
    detail_levels: tuple[Detail, ...] = (
        Detail(terms=15, searchable=30_000, documents=5, characters=200),
        Detail(terms=10, searchable=10_000, documents=3, characters=80),
        Detail(terms=5, searchable=0, documents=1, characters=40),
        Detail(terms=2, searchable=0, documents=0, characters=16),
    )
    #: An excerpt may be this many times as long as a title. Lower cuts more of the excerpts that were asked for.
    excerpt_length_factor: int = 5
    #: The events of topics, nodes and clusters to list. Those beyond it are only counted.
    max_events: int = 300
    #: The related ids that an event names. More tell a wide merge or split in full, in a longer line.
    max_related: int = 3
    #: The topics to chart among those whose size changed. More reach down to changes that matter less.
    max_movers: int = 12
    #: The run's reasons to list, and likewise its warnings. Those beyond it are only in the manifest.
    max_messages: int = 50
    #: Each of those is cut to this length. Lower loses the end of a long one.
    max_message_characters: int = 1000
    #: A longer training history is thinned evenly. Lower draws a coarser curve.
    max_rounds: int = 2_000


PAGE = PageConstants()
