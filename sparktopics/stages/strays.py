"""Learning what an ordinary document looks like."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.sparse import Floats
from sparktopics.model.strays import StrayRule, log_lengths, remoteness
from sparktopics.model.zone_rules import ZoneStrayRule
from sparktopics.settings import Settings
from sparktopics.stages.survey import Survey

_DOCUMENTS_PER_BIN, _MOST_BINS = 60, 16
#: Where all documents are alike, a trifling difference must not count as many deviations.
_LEAST_SPREAD = 0.05


def fit_strays(survey: Survey, settings: Settings) -> tuple[StrayRule | ZoneStrayRule, NDArray[np.bool_]]:
    """The rule, and which of the sample's documents it flags."""
    cosines = survey.space.cosines(survey.sample, are_members=True)
    is_by_zones = settings.strays.method == "zones"
    rule = ZoneStrayRule(survey.gamma) if is_by_zones else _fit_scale(survey, cosines, settings.strays.threshold)
    return rule, rule.judge(survey.sample, cosines)[1]


def _fit_scale(survey: Survey, cosines: Floats, threshold: float) -> StrayRule:
    remote, lengths = remoteness(cosines), log_lengths(survey.sample)
    count = int(np.clip(len(remote) // _DOCUMENTS_PER_BIN, 1, _MOST_BINS))
    # Equal shares of the documents, with finer bins at both ends, where the trend is steepest.
    edges = np.quantile(lengths, (1 - np.cos(np.linspace(0, np.pi, count + 1)[1:-1])) / 2)
    bin_of = np.searchsorted(edges, lengths)
    bins = [bin_of == number for number in np.unique(bin_of)]
    knots, centres = ([float(np.median(values[members])) for members in bins] for values in (lengths, remote))
    excess = remote - np.interp(lengths, knots, centres)
    # One standard deviation of a normal curve, judged from the upper side alone, as that is where strays are.
    spread = max(float(np.quantile(excess, 0.84) - np.median(excess)), _LEAST_SPREAD)
    return StrayRule(knots, centres, spread, threshold)
