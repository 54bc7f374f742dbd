"""How far the corpus has moved since the model was trained."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.model.measures import Completion
from sparktopics.model.scoring import Model
from sparktopics.model.vocabulary import RARE
from sparktopics.settings import DriftSettings
from sparktopics.text.tokens import Tokens

_LEAST_DOCUMENTS, _KEPT_TERMS = 20, 300
#: Of all tokens: unknown ones beyond the usual share, and those of documents that the model fits badly.
_UNKNOWN_SHARE, _ILL_FITTING_SHARE = 0.005, 0.01
#: A group of strays shares this many terms, each this many times as often as other documents have it.
_SHARED_TERMS, _LIFT = 3, 8


class Arrivals(NamedTuple):
    """A sample of tonight's added and changed documents, under the present model."""

    tokens: Tokens
    rows: pa.Table  # the model's columns; and `state`, `was_empty` and `was_stray`
    weight: float  # how many documents each stands for


@dataclass(frozen=True)
class Drift:
    """Sums over the nights since training. The manifest keeps them."""

    trained_on: int  # documents
    fit: float  # `Completion.gain` on them
    unknown_share: float  # of their tokens
    touched: int = 0  # documents added, changed or deleted
    arrivals: float = 0  # those added or changed
    tokens: float = 0  # theirs
    unknown: float = 0
    gain: float = 0  # `Completion.gain` times their tokens
    strays: float = 0
    stray_terms: dict[str, float] = field(default_factory=dict)  # strays by term, for the commonest

    def after(self, touched: int, arrivals: Arrivals | None, model: Model) -> "Drift":
        if arrivals is None:
            return replace(self, touched=self.touched + touched)
        tokens, rows, weight = arrivals
        vocabulary, count = model.vocabulary, weight * len(tokens.words)
        unknown = vocabulary.numbers_of(tokens.terms)[tokens.term_of[tokens.words]] < 0
        gain = Completion.of(vocabulary.encode(tokens).bags, seed=0).gain(model.topics, vocabulary.token_counts)
        strays = tokens.take(np.flatnonzero(rows["stray_reason"].fill_null("").to_numpy() == "off_topic"))
        having = np.bincount(strays.term_counts().columns, minlength=len(strays.terms))
        terms = Counter(self.stray_terms) + Counter(dict(zip(strays.terms, (weight * having).tolist(), strict=True)))
        return replace(
            self,
            touched=self.touched + touched,
            arrivals=self.arrivals + weight * len(rows),
            tokens=self.tokens + count,
            unknown=self.unknown + weight * int(unknown.sum()),
            gain=self.gain + count * gain,
            strays=self.strays + weight * len(strays.language),
            stray_terms=dict(sorted(terms.items(), key=lambda pair: (-pair[1], pair[0]))[:_KEPT_TERMS]),
        )

    def reasons(self, model: Model, limits: DriftSettings) -> list[str]:
        """Why the model should be trained again."""
        found, whole = [], model.vocabulary.tokens
        if self.touched >= limits.changed_share * self.trained_on and self.touched:
            found.append(f"{self.touched / self.trained_on:.1%} of the documents have changed since the last training")
        if self.arrivals >= _LEAST_DOCUMENTS and self.tokens:
            # Training documents vouch for their own rare terms, so new ones always have some more unknown.
            if self.unknown - 1.5 * self.unknown_share * self.tokens > _UNKNOWN_SHARE * whole:
                found.append(f"{self.unknown / self.tokens:.0%} of the new documents' tokens are unknown terms")
            if self.tokens >= _ILL_FITTING_SHARE * whole and is_far_worse(self.gain / self.tokens, self.fit):
                found.append(
                    f"the topics fit the new documents badly: {self.gain / self.tokens:.2f} against {self.fit:.2f}"
                )
        if len(shared := self._shared_terms(model)) >= _SHARED_TERMS:
            found.append(f"a group of new strays shares the terms {', '.join(shared[:5])}")
        return found

    def _shared_terms(self, model: Model) -> list[str]:
        vocabulary, least = model.vocabulary, max(5, self.trained_on / len(model.topics) / 20)
        numbers = vocabulary.numbers_of(list(self.stray_terms))
        reach = np.select(
            [numbers >= 0, numbers == RARE], [vocabulary.document_counts[numbers.clip(0)] / vocabulary.documents, 0], 1
        )
        return [
            vocabulary.displays[number] if number >= 0 else term
            for (term, strays), number, usual in zip(self.stray_terms.items(), numbers, reach, strict=True)
            if strays >= max(least, _LIFT * usual * self.strays)
        ]


def is_far_worse(fit: float, former: float) -> bool:
    """Where the topics never told much, there is nothing to lose."""
    return former > 0.1 and fit < former / 3
