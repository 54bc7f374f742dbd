"""Drift: how far the corpus has moved since the topics were trained, and whether that calls for a refit.

*Fit* here is `DocumentCompletion.gain`: how much better the topics predict a token than the corpus's frequencies do.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from sparktopics.config.settings import DriftSettings
from sparktopics.incremental.diff import NewDocuments
from sparktopics.incremental.new_strays import NewStrays
from sparktopics.kernels.csr import Integers
from sparktopics.library.manifest import DriftSums
from sparktopics.stages.model import Model
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.metrics import DocumentCompletion


@dataclass(frozen=True)
class DriftConstants:
    """The bars for a refit. A stricter bar follows the corpus sooner, and changes every document's row more often."""

    #: Fewer new documents than this say nothing of their terms or their fit.
    min_documents: int = 20
    #: New documents always have more unknown terms than those trained on, whose own rare terms were counted. This
    #: multiple of the usual share is expected...
    expected_unknown_factor: float = 1.5
    #: ...and those beyond it may be this share of all tokens.
    max_unknown_share: float = 0.005
    #: Badly fitting documents count once they have this share of all tokens.
    min_bad_fit_share: float = 0.01
    #: A fit is far worse if it has fallen by this factor, from a level that was worth having.
    far_worse_factor: float = 3
    min_meaningful_fit: float = 0.1
    #: New strays are a theme if they share so many terms.
    min_shared_terms: int = 3
    #: The fit after training is measured on so many documents. More are steadier, and slower.
    baseline_documents: int = 3_000


DRIFT = DriftConstants()

_TERMS_NAMED = 5


@dataclass(frozen=True)
class Drift:
    """What has happened over the nights since the last training."""

    sums: DriftSums
    new_strays: NewStrays = field(default_factory=NewStrays.none)

    @staticmethod
    def after_training(sample: FittingSample, documents: int) -> "Drift":
        """Return no drift yet, with the fit that later nights are measured against, for so many `documents`."""
        bags, token_count = sample.inferred.documents.bags, sample.inferred.documents.token_count
        completion = DocumentCompletion.split(bags.slice_rows(0, DRIFT.baseline_documents), seed=0)
        fit = completion.gain(sample.topics, sample.vocabulary.token_counts)
        unknown_share = float(1 - bags.row_sums().sum() / token_count.sum())
        return Drift(DriftSums(trained_on=documents, fit=fit, unknown_share=unknown_share))

    def after_night(self, touched: int, gone: Integers, new: NewDocuments | None, model: Model) -> "Drift":
        """Add a night that `touched` so many documents, brought the `new` ones, and lost the text keys `gone`."""
        sums = replace(self.sums, touched=self.sums.touched + touched)
        new_strays = self.new_strays.without(gone)
        if new is None:
            return Drift(sums, new_strays)

        tokens, vocabulary = new.tokens, model.vocabulary
        token_count = new.weight * len(tokens.words)
        is_unknown = vocabulary.token_indices(tokens) < 0
        completion = DocumentCompletion.split(vocabulary.encode(tokens).bags, seed=0)
        sums = replace(
            sums,
            arrivals=sums.arrivals + new.weight * len(new.rows),
            tokens=sums.tokens + token_count,
            unknown=sums.unknown + new.weight * int(is_unknown.sum()),
            gain=sums.gain + token_count * completion.gain(model.topics, vocabulary.token_counts),
        )
        off_topic = np.flatnonzero(new.rows["stray_reason"].fill_null("").to_numpy() == "off_topic")
        return Drift(sums, new_strays.with_more(tokens.take(off_topic), new.text_keys[off_topic], new.weight))

    @property
    def fits_badly(self) -> bool:
        """Whether the topics fit the new documents far worse than those that they were trained on."""
        return self.sums.tokens > 0 and is_far_worse(self.sums.gain / self.sums.tokens, self.sums.fit)

    def refit_reasons(self, model: Model, limits: DriftSettings, tonight: NewDocuments | None) -> list[str]:
        """Return a phrase for each reason to train `model` again. `tonight`'s documents help to name new terms."""
        sums, all_tokens = self.sums, model.vocabulary.tokens
        reasons = []
        if sums.touched and sums.touched >= limits.changed_share * sums.trained_on:
            reasons.append(
                f"{sums.touched / sums.trained_on:.1%} of the documents have changed since the last training"
            )

        if sums.arrivals >= DRIFT.min_documents and sums.tokens:
            expected_unknown = DRIFT.expected_unknown_factor * sums.unknown_share * sums.tokens
            if sums.unknown - expected_unknown > DRIFT.max_unknown_share * all_tokens:
                reasons.append(f"{sums.unknown / sums.tokens:.0%} of the new documents' tokens are unknown terms")
            if sums.tokens >= DRIFT.min_bad_fit_share * all_tokens and self.fits_badly:
                fit = sums.gain / sums.tokens
                reasons.append(f"the topics fit the new documents badly: {fit:.2f} against {sums.fit:.2f}")

        shared = self.new_strays.shared_terms(model, sums.trained_on, tonight.tokens.terms if tonight else ())
        if len(shared) >= DRIFT.min_shared_terms:
            reasons.append(f"a group of new strays shares the terms {', '.join(shared[:_TERMS_NAMED])}")
        return reasons


def is_far_worse(fit: float, previous: float) -> bool:
    """Whether `fit` has collapsed from the `previous` one. Where the topics never told much, nothing is lost."""
    return previous > DRIFT.min_meaningful_fit and fit < previous / DRIFT.far_worse_factor
