"""Finding the witnesses of a corpus's terms."""

from collections.abc import Iterable

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.summing import MOST_DIRECT_TASKS
from sparktopics.kernels.witnesses import add_witnesses
from sparktopics.topics.witnesses import Witnesses

_FAN_IN = 16


def find_witnesses(corpus: Corpus) -> Witnesses:
    terms = len(corpus.vocabulary)

    def task(blocks: Iterable[Block]) -> list[Witnesses]:
        found = Witnesses.none(terms)
        for block in blocks:
            add_witnesses(block.documents.bags, block.text_keys, found.keys)
        return [found]

    found = corpus.pooled.mapPartitions(task)
    while (tasks := found.getNumPartitions()) > MOST_DIRECT_TASKS:  # so that few tables reach the driver
        keyed = found.mapPartitionsWithIndex(lambda task, part: ((task // _FAN_IN, each) for each in part))
        found = keyed.reduceByKey(Witnesses.merged, -(-tasks // _FAN_IN), int).values()
    return found.reduce(Witnesses.merged)
