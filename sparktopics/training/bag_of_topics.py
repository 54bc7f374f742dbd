"""Training the upper levels of a bag-of-topics hierarchy."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.summing import sum_partitions
from sparktopics.kernels.csr import Integers
from sparktopics.progress import Progress
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels, bags_of_topics
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.loop import train


def train_topic_levels(
    corpus: Corpus, topics: Topics, settings: Settings, progress: Progress, checkpoints: CheckpointStore | None = None
) -> TopicLevels | None:
    """The same kind of model again for each level, on the topics of the level below. None for other methods."""
    if settings.hierarchy.method != "bag-of-topics":
        return None
    models, same_kind = [topics], settings.model_copy(update={"model": topics.kind})
    with ExitStack() as scope:
        for count in reversed(resolve_levels(settings, len(topics))):
            corpus = scope.enter_context(corpus_of_topics(corpus, models[-1]))
            models.append(
                train(
                    corpus, count, same_kind, progress, checkpoints and checkpoints / f"level-{count}"
                ).topics.by_prevalence()
            )
    return TopicLevels(tuple(models))


@contextmanager
def corpus_of_topics(corpus: Corpus, topics: Topics) -> Iterator[Corpus]:
    """The corpus with each term replaced by its most probable topic, cached. It has no classes to seed topics."""
    size = len(topics)
    with broadcast(corpus.blocks.context, topics.topic_of_term) as shared:

        def regroup(block: Block) -> Block:
            bags = bags_of_topics(block.documents.bags, shared.value)
            rare_weight = np.zeros_like(block.documents.rare_weight)
            return block._replace(documents=block.documents._replace(bags=bags, rare_weight=rare_weight))

        with cached(corpus.blocks.map(regroup)) as blocks:
            documents, tokens = sum_partitions(blocks, lambda part: _uses(part, size))
            names = list(map(str, range(size)))
            vocabulary = Vocabulary(names, names, documents, tokens + 1, [], corpus.documents)
            yield Corpus(blocks, vocabulary, corpus.documents, int(documents.sum()), corpus.tokens)


def _uses(blocks: Iterable[Block], size: int) -> list[Integers]:
    """Each topic's documents and tokens."""
    documents, tokens = np.zeros((2, size), np.int64)
    for block in blocks:
        _, columns, values = block.documents.bags
        documents += np.bincount(columns, minlength=size)
        tokens += np.bincount(columns, values, size).astype(np.int64)
    return [documents, tokens]
