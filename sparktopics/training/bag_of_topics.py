"""Training the upper levels of a bag-of-topics hierarchy.

Each term of a document is replaced by its most probable topic, which makes the document a *bag of topics*. A smaller
model is trained on those bags, so its topics are topics of topics; and so on up the levels.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.kernels.csr import Integers
from sparktopics.progress import Progress
from sparktopics.stages.hierarchy.bag_of_topics import bags_of_topics
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.trainer import train


def train_upper_models(
    corpus: Corpus,
    topics: Topics,
    settings: Settings,
    progress: Progress,
    checkpoints: CheckpointStore | None,
    counts: tuple[int, ...],
) -> tuple[Topics, ...]:
    """Train the same kind of model again for each level, on the topics of the level below.

    Args:
        corpus: The documents.
        topics: The library's own topics, which are the lowest level.
        settings: Give the seed and the limits on training.
        progress: Is told of each round.
        checkpoints: Each level's training is saved in a subfolder of this.
        counts: The number of topics on each level above the lowest, finest first.

    Returns:
        The topics of those levels, in the same order.

    Raises:
        SparkTopicsError: As `train` does.
    """
    level_settings = settings.model_copy(update={"model": topics.kind})
    levels = [topics]
    with ExitStack() as scope:
        for count in counts:
            corpus = scope.enter_context(corpus_of_topics(corpus, levels[-1]))
            store = checkpoints / f"level-{count}" if checkpoints else None
            levels.append(train(corpus, count, level_settings, progress, store).topics.by_prevalence())
    return tuple(levels[1:])


@contextmanager
def corpus_of_topics(corpus: Corpus, topics: Topics) -> Iterator[Corpus]:
    """Yield the corpus, cached, with each term replaced by its most probable topic. It has no labels to seed topics."""
    topic_count = len(topics)
    with corpus.cached_map(_replace_terms, topics.topic_of_term) as mapped:
        documents, tokens = mapped.sum_blocks(lambda blocks: _count_uses(blocks, topic_count))
        names = [str(topic) for topic in range(topic_count)]
        vocabulary = Vocabulary(names, names, documents, tokens + 1, too_common=[], documents=corpus.documents)
        yield replace(mapped, vocabulary=vocabulary, nonzeros=int(documents.sum()), classes=())


def _replace_terms(block: Block, topic_of_term: Integers) -> Block:
    bags = bags_of_topics(block.documents.bags, topic_of_term)
    rare_weight = np.zeros_like(block.documents.rare_weight)
    return block._replace(documents=block.documents._replace(bags=bags, rare_weight=rare_weight))


def _count_uses(blocks: Iterable[Block], topic_count: int) -> list[Integers]:
    """Count each topic's documents, and its tokens."""
    documents, tokens = np.zeros((2, topic_count), np.int64)
    for block in blocks:
        bags = block.documents.bags
        documents += np.bincount(bags.indices, minlength=topic_count)
        tokens += np.bincount(bags.indices, bags.data, topic_count).astype(np.int64)
    return [documents, tokens]
