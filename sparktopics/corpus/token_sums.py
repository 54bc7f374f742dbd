"""Summing a statistic over a tokenised corpus, for callers that should not handle an RDD themselves."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from pyspark.sql import DataFrame

from sparktopics.corpus.summing import Sums, sum_partitions
from sparktopics.corpus.tokenising import TokenBlock, token_blocks
from sparktopics.spark.scopes import broadcast

Value = TypeVar("Value")


def sum_token_blocks(
    tokenised: DataFrame, summarise: Callable[[Iterable[TokenBlock], Value], Sums], value: Value
) -> Sums:
    """Run a function over the blocks of each task, and add up its results.

    Args:
        tokenised: The corpus, as `tokenise` gives it.
        summarise: Takes some blocks and `value`, and returns int64 arrays whose shapes are the same in every call.
        value: What the function needs besides. It is broadcast for this one job.

    Returns:
        The sum of each array over the whole corpus, which is exact however the corpus is partitioned.
    """
    with broadcast(tokenised.sparkSession.sparkContext, value) as shared:
        return sum_partitions(token_blocks(tokenised), lambda blocks: summarise(blocks, shared.value))
