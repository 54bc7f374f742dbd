"""Finding the witnesses of a corpus's terms: for each term, the keys of a few distinct texts that have it.

`topics.witnesses` says what they are for.
"""

from collections.abc import Iterable
from math import ceil

from pyspark import RDD

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.summing import SUMMING
from sparktopics.kernels.witnesses import add_witnesses
from sparktopics.topics.witnesses import Witnesses

#: How many tasks' tables one task merges. More need fewer shuffles, and give each task more to fetch and merge.
_FAN_IN = 16


def find_witnesses(corpus: Corpus) -> Witnesses:
    """Return the witnesses of every term of the corpus's vocabulary, from one pass over its documents."""
    terms = len(corpus.vocabulary)

    def task(blocks: Iterable[Block]) -> list[Witnesses]:
        found = Witnesses.none(terms)
        for block in blocks:
            add_witnesses(block.documents.bags, block.text_keys, found.keys)
        return [found]

    tables = corpus.pooled.mapPartitions(task)
    while tables.getNumPartitions() > SUMMING.max_direct_tasks:  # so that few tables reach the driver
        tables = _merge_groups(tables)
    return tables.reduce(Witnesses.merged)


def _merge_groups(tables: RDD[Witnesses]) -> RDD[Witnesses]:
    """Merge the tables of each `_FAN_IN` partitions into one."""
    groups = ceil(tables.getNumPartitions() / _FAN_IN)
    keyed = tables.mapPartitionsWithIndex(lambda index, part: ((index // _FAN_IN, table) for table in part))
    return keyed.reduceByKey(Witnesses.merged, groups, partitionFunc=int).values()
