"""Learning what an ordinary document looks like."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.settings import Settings
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.score import Scale, StrayRule, log_lengths, remoteness_of
from sparktopics.stages.zones.gamma import ZoneStrayRule

_DOCUMENTS_PER_BIN, _MOST_BINS = 60, 16
#: A language with fewer documents is judged on the main language's scale.
_LEAST_FOR_SCALE = 20
#: Where all documents are alike, one that merely mixes two themes must not be many deviations away.
_LEAST_SPREAD = 0.3
#: A bin's spread is drawn towards that of all bins, as if this many of its documents had that.
_SPREAD_DOUBT = 200


def fit_strays(survey: FittingSample, settings: Settings) -> tuple[StrayRule | ZoneStrayRule, NDArray[np.bool_]]:
    """The rule, and which of the sample's documents it flags."""
    sample = survey.inferred
    if settings.strays.method == "zones":
        return (by_zones := ZoneStrayRule(survey.gamma)), by_zones.judge(sample, survey.centroids).is_stray
    reference, _, neighbours = survey.neighbourhood
    remoteness, _ = remoteness_of(sample, survey.centroids, reference, neighbours)
    lengths, threshold = log_lengths(sample), settings.strays.threshold
    main, *minor = ((code, sample.documents.language == code) for code in survey.languages)
    scales = [
        _fit_scale(language, remoteness[members], lengths[members])
        for language, members in (main, *(each for each in minor if each[1].sum() >= _LEAST_FOR_SCALE))
    ]
    rule = StrayRule(scales, threshold, reference)
    return rule, rule.verdicts(sample, remoteness)[1]


def _fit_scale(language: int, remoteness: NDArray[np.float64], lengths: NDArray[np.float64]) -> Scale:
    count = int(np.clip(len(lengths) // _DOCUMENTS_PER_BIN, 1, _MOST_BINS))
    # Equal shares of the documents, with finer bins at both ends, where the trend is steepest.
    edges = np.quantile(lengths, (1 - np.cos(np.linspace(0, np.pi, count + 1)[1:-1])) / 2)
    bin_of = np.searchsorted(edges, lengths)
    bins = [bin_of == number for number in np.unique(bin_of)]
    knots, centres = ([float(np.median(values[members])) for members in bins] for values in (lengths, remoteness))
    excess = remoteness - np.interp(lengths, knots, centres)
    spreads = [np.average([_spread(excess[b]), _spread(excess)], weights=[b.sum(), _SPREAD_DOUBT]) for b in bins]
    return Scale(language, knots, centres, np.maximum(spreads, _LEAST_SPREAD).tolist())


def _spread(excess: NDArray[np.float64]) -> float:
    """One standard deviation of a normal curve, judged from the upper side alone, as that is where strays are."""
    return float(np.quantile(excess, 0.84) - np.median(excess))
