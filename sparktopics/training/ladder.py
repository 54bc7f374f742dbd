"""Training the upper levels of a bag-of-topics hierarchy."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.kernels.sparse import Integers
from sparktopics.model.ladder import Ladder, bags_of_topics
from sparktopics.model.topics import Topics
from sparktopics.model.vocabulary import Vocabulary
from sparktopics.progress import Progress
from sparktopics.settings import Settings
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.summing import sum_partitions
from sparktopics.training.journal import Journal
from sparktopics.training.loop import train
from sparktopics.training.schedule import resolve_levels


def train_ladder(
    corpus: Corpus, topics: Topics, settings: Settings, progress: Progress, journal: Journal | None = None
) -> Ladder | None:
    """The same kind of model again for each level, on the topics of the level below. None for other methods."""
    if settings.hierarchy.method != "bag-of-topics":
        return None
    models, same_kind = [topics], settings.model_copy(update={"model": topics.kind})
    with ExitStack() as scope:
        for count in reversed(resolve_levels(settings, len(topics))):
            corpus = scope.enter_context(corpus_of_topics(corpus, models[-1]))
            models.append(
                train(corpus, count, same_kind, progress, journal and journal / f"level-{count}").topics.by_prevalence()
            )
    return Ladder(tuple(models))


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
