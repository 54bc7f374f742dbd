"""How far the corpus has moved since the model was trained."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.config.settings import DriftSettings
from sparktopics.incremental.new_strays import NewStrays
from sparktopics.kernels.csr import Integers
from sparktopics.stages.model import Model
from sparktopics.text.tokens import Tokens
from sparktopics.topics.metrics import DocumentCompletion

_LEAST_DOCUMENTS = 20
#: Of all tokens: unknown ones beyond the usual share, and those of documents that the model fits badly.
_UNKNOWN_SHARE, _ILL_FITTING_SHARE = 0.005, 0.01
#: A group of strays shares this many terms.
_SHARED_TERMS = 3


class NewDocuments(NamedTuple):
    """A sample of tonight's added and changed documents, under the present model."""

    tokens: Tokens
    rows: pa.Table  # the model's columns; and those of `Diff.marked`
    weight: float  # how many documents each stands for

    @property
    def text_keys(self) -> Integers:
        return np.array(self.rows["text_key"])


@dataclass(frozen=True)
class Drift:
    """Sums over the nights since training."""

    trained_on: int  # documents
    fit: float  # `DocumentCompletion.gain` on them
    unknown_share: float  # of their tokens
    touched: int = 0  # documents added, changed or deleted
    new_documents: float = 0  # those added or changed
    tokens: float = 0  # theirs
    unknown: float = 0
    gain: float = 0  # `DocumentCompletion.gain` times their tokens
    new_strays: NewStrays = field(default_factory=NewStrays.none)

    def after(self, touched: int, gone: Integers, new_documents: NewDocuments | None, model: Model) -> "Drift":
        """With one more night, in which the texts with the keys `gone` left the corpus."""
        new_strays = self.new_strays.without(gone)
        if new_documents is None:
            return replace(self, touched=self.touched + touched, new_strays=new_strays)
        tokens, rows, weight = new_documents
        vocabulary, count = model.vocabulary, weight * len(tokens.words)
        unknown = vocabulary.indices_of(tokens.terms)[tokens.term_of[tokens.words]] < 0
        gain = DocumentCompletion.split(vocabulary.encode(tokens).bags, seed=0).gain(
            model.topics, vocabulary.token_counts
        )
        strays = np.flatnonzero(rows["stray_reason"].fill_null("").to_numpy() == "off_topic")
        return replace(
            self,
            touched=self.touched + touched,
            new_documents=self.new_documents + weight * len(rows),
            tokens=self.tokens + count,
            unknown=self.unknown + weight * int(unknown.sum()),
            gain=self.gain + count * gain,
            new_strays=new_strays.with_more(tokens.take(strays), new_documents.text_keys[strays], weight),
        )

    @property
    def fits_badly(self) -> bool:
        """Whether the topics fit the added and changed documents far worse than those that they were trained on."""
        return self.tokens > 0 and is_far_worse(self.gain / self.tokens, self.fit)

    def reasons(self, model: Model, limits: DriftSettings, tonight: NewDocuments | None) -> list[str]:
        """Why the model should be trained again."""
        found, whole = [], model.vocabulary.tokens
        if self.touched >= limits.changed_share * self.trained_on and self.touched:
            found.append(f"{self.touched / self.trained_on:.1%} of the documents have changed since the last training")
        if self.new_documents >= _LEAST_DOCUMENTS and self.tokens:
            # Training documents vouch for their own rare terms, so new ones always have some more unknown.
            if self.unknown - 1.5 * self.unknown_share * self.tokens > _UNKNOWN_SHARE * whole:
                found.append(f"{self.unknown / self.tokens:.0%} of the new documents' tokens are unknown terms")
            if self.tokens >= _ILL_FITTING_SHARE * whole and self.fits_badly:
                found.append(
                    f"the topics fit the new documents badly: {self.gain / self.tokens:.2f} against {self.fit:.2f}"
                )
        shared = self.new_strays.shared_terms(model, self.trained_on, tonight.tokens.terms if tonight else ())
        if len(shared) >= _SHARED_TERMS:
            found.append(f"a group of new strays shares the terms {', '.join(shared[:5])}")
        return found


def is_far_worse(fit: float, former: float) -> bool:
    """Where the topics never told much, there is nothing to lose."""
    return former > 0.1 and fit < former / 3
