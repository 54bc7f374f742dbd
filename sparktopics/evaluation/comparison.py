"""Comparing topic models and numbers of topics, side by side on one corpus."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
from typing_extensions import override

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.errors import InputError
from sparktopics.evaluation.agreement import Contingency
from sparktopics.progress import Progress, Round, log
from sparktopics.topics.ids import best_pairs, bhattacharyya, distributions
from sparktopics.topics.labels import describe
from sparktopics.topics.metrics import DocumentCompletion, coherence, mean_ignoring_missing
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.training.memory import check_size
from sparktopics.training.trainer import train


@dataclass(frozen=True)
class ComparisonConstants:
    """The sizes of the samples by which models are compared."""

    #: A smaller corpus is refused. Lower accepts corpora that leave no document to test on.
    min_documents: int = 10
    #: The share of the documents that is kept for testing, and the cap on their number. More give a steadier
    #: perplexity, and leave fewer to train on.
    test_share: float = 0.1
    max_test_documents: int = 4_000
    #: Coherence is measured on a sample of so many documents or non-zeros, whichever is less, but no fewer documents
    #: than the minimum. A larger one gives a steadier figure, and takes the driver's time and memory.
    sample_documents: int = 30_000
    sample_nonzeros: int = 4_000_000
    min_sample_documents: int = 1_000
    #: The labelled documents on which the F-measure is taken, with the same trade.
    labelled_documents: int = 30_000


COMPARISON = ComparisonConstants()


class _WarningsOnly(Progress):
    """Keeps the rounds of many trainings out of the ordinary log."""

    @override
    def finished_round(self, record: Round) -> None:
        log.debug("%s", record)


def compare(
    corpus: Corpus, models: Sequence[str], counts: Sequence[int], seeds: int, settings: Settings
) -> Iterator[dict[str, Any]]:
    """Train each model with each number of topics, and measure the results on the same documents.

    Args:
        corpus: The documents. Their expert labels only judge: they seed no topics.
        models: The names of the topic models.
        counts: The numbers of topics.
        seeds: How many times each is trained, with seeds from `settings.seed` up.
        settings: The other settings of each training.

    Yields:
        A row for each `model` and number of `topics`, with the means over the seeds of: `perplexity` on documents that
        no training saw; `coherence`; `stability`, the `likeness` of two seeds' topics; `f`, the F-measure against the
        labels; and `seconds`. A measure that cannot be taken is None.

    Raises:
        InputError: The documents are too few or too short.
        SettingsError: The largest model would not fit in the memory given.
    """
    if corpus.documents < COMPARISON.min_documents:
        raise InputError(
            f"Tuning needs {COMPARISON.min_documents} documents with usable text, but has {corpus.documents}."
        )
    for model in models:
        check_size(corpus, max(counts), model)
    share = corpus.share_for(COMPARISON.sample_documents, COMPARISON.sample_nonzeros, COMPARISON.min_sample_documents)
    sample = corpus.sample(share)
    labelled = corpus.labelled(COMPARISON.labelled_documents) if corpus.classes else None
    test_size = min(int(COMPARISON.test_share * corpus.documents), COMPARISON.max_test_documents, sample.size // 2)
    test = DocumentCompletion.split(sample.documents.bags.slice_rows(0, test_size), seed=0)
    min_training_key = float(sample.sample_keys[test_size])
    if not test.unseen.data.any():
        raise InputError("The documents are too short to be completed, so there is nothing to compare models by.")

    with corpus.cached_rest(min_training_key) as rest:
        for model, count in product(models, counts):
            began = time.perf_counter()
            runs = [_train_once(rest, model, count, settings.seed + offset, settings) for offset in range(seeds)]
            seconds = (time.perf_counter() - began) / seeds
            log.info("%s with %d topics: %.1f s for each seed", model, count, seconds)
            yield {
                "model": model,
                "topics": count,
                "perplexity": mean_ignoring_missing([test.perplexity(topics) for topics in runs]),
                "coherence": mean_ignoring_missing([_coherence(topics, sample, corpus.vocabulary) for topics in runs]),
                "stability": mean_ignoring_missing([likeness(*pair) for pair in combinations(runs, 2)]),
                "f": mean_ignoring_missing([_f_measure(topics, labelled) for topics in runs]) if labelled else None,
                "seconds": round(seconds, 2),
            }


def likeness(first: Topics, second: Topics) -> float:
    """Return the mean Bhattacharyya coefficient of two sets of topics, paired one to one.

    It is 1 for the same topics in any order, and 0 for topics that share no term.
    """
    coefficients = bhattacharyya(distributions(first), distributions(second), (len(first), len(second)))
    used_topics = max(np.count_nonzero(first.tokens), np.count_nonzero(second.tokens))
    return float(coefficients[best_pairs(coefficients)].sum() / used_topics)


def _train_once(corpus: Corpus, model: str, count: int, seed: int, settings: Settings) -> Topics:
    return train(corpus, count, settings.model_copy(update={"model": model, "seed": seed}), _WarningsOnly()).topics


def _coherence(topics: Topics, sample: Block, vocabulary: Vocabulary) -> float | None:
    """Measure the mean NPMI of the topics' top terms in the sample."""
    top_terms = [each.term_indices for each in describe(topics.counts.to_scipy(len(topics)).T, vocabulary)]
    return mean_ignoring_missing(coherence(top_terms, sample.documents.bags, len(vocabulary)))


def _f_measure(topics: Topics, labelled: Block) -> float | None:
    """Measure how well the documents' heaviest topics agree with their labels."""
    heaviest = topics.mixtures(labelled.documents.bags).first_indices.astype(np.int64)
    return Contingency.tabulate(labelled.labels, heaviest).measures()["f"] if len(heaviest) else None
