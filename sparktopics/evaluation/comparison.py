"""Models and numbers of topics, side by side on one matrix."""

import time
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus, cached_corpus
from sparktopics.errors import InputError
from sparktopics.evaluation.agreement import Contingency
from sparktopics.progress import Progress, Round, log
from sparktopics.topics.ids import best_pairs, bhattacharyya, distributions
from sparktopics.topics.labels import describe
from sparktopics.topics.metrics import DocumentCompletion, coherence, mean_ignoring_missing
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.training.loop import train
from sparktopics.training.memory import check_size

_TEST_SHARE, _MOST_TESTED, _LEAST_DOCUMENTS = 0.1, 4_000, 10


class _WarningsOnly(Progress):
    def finished_round(self, record: Round) -> None:
        log.debug("%s", record)


def compare(
    corpus: Corpus, models: Sequence[str], counts: Sequence[int], seeds: int, settings: Settings
) -> Iterator[dict[str, Any]]:
    """A row for each model and count. Labels only judge: they seed nothing."""
    if corpus.documents < _LEAST_DOCUMENTS:
        raise InputError(f"Tuning needs {_LEAST_DOCUMENTS} documents with usable text, but has {corpus.documents}.")
    for model in models:
        check_size(corpus, max(counts), model)
    sample = corpus.sample(corpus.share_for(30_000, 4_000_000, least_documents=1_000))
    labelled = corpus.labelled(30_000) if corpus.classes else None
    tested = min(int(_TEST_SHARE * corpus.documents), _MOST_TESTED, len(sample.sample_keys) // 2)
    test, low = (
        DocumentCompletion.split(sample.documents.bags.slice_rows(0, tested), seed=0),
        float(sample.sample_keys[tested]),
    )
    if not test.unseen.data.any():
        raise InputError("The documents are too short to be completed, so there is nothing to compare models by.")

    with cached_corpus(corpus.blocks.map(lambda block: block.rest_above(low)), corpus.vocabulary) as rest:
        for model, count in product(models, counts):
            began, runs = time.perf_counter(), []
            for seed in range(settings.seed, settings.seed + seeds):
                chosen = settings.model_copy(update={"model": model, "seed": seed})
                runs.append(train(rest, count, chosen, _WarningsOnly()).topics)
            seconds = (time.perf_counter() - began) / seeds
            log.info("%s with %d topics: %.1f s for each seed", model, count, seconds)
            yield {
                "model": model,
                "topics": count,
                "perplexity": mean_ignoring_missing([test.perplexity(topics) for topics in runs]),
                "coherence": mean_ignoring_missing([_coherence(topics, sample, corpus.vocabulary) for topics in runs]),
                "stability": mean_ignoring_missing([likeness(*pair) for pair in combinations(runs, 2)]),
                "f": mean_ignoring_missing([_f_measure(topics, labelled) for topics in runs if labelled]),
                "seconds": round(seconds, 2),
            }


def likeness(first: Topics, second: Topics) -> float:
    """The mean Bhattacharyya coefficient of the topics, paired one to one: 1 for the same topics in any order."""
    alike = bhattacharyya(distributions(first), distributions(second), (len(first), len(second)))
    return float(alike[best_pairs(alike)].sum() / max(np.count_nonzero(first.tokens), np.count_nonzero(second.tokens)))


def _coherence(topics: Topics, sample: Block, vocabulary: Vocabulary) -> float | None:
    top_terms = [each.term_indices for each in describe(topics.counts.to_scipy(len(topics)).T, vocabulary)]
    return mean_ignoring_missing(coherence(top_terms, sample.documents.bags, len(vocabulary)))


def _f_measure(topics: Topics, labelled: Block) -> float | None:
    found = topics.mixtures(labelled.documents.bags).first_indices.astype(np.int64)
    return Contingency.of(labelled.labels, found).measures()["f"] if len(found) else None
