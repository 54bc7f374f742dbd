"""From a job's input to a cached corpus."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.classes import find_classes
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.partitioning import Spread, spread_out
from sparktopics.corpus.terms import choose_vocabulary
from sparktopics.corpus.tokenising import tokenise
from sparktopics.errors import InputError
from sparktopics.pipeline.sources import Source, open_source
from sparktopics.progress import Progress
from sparktopics.settings import Settings
from sparktopics.spark.scopes import cached
from sparktopics.text.analyser import Analyser

STAGES = ("read", "tokenise", "encode")


class Prepared(NamedTuple):
    corpus: Corpus
    analyser: Analyser | None
    spread: Spread
    tokenised: DataFrame
    files: list[dict[str, Any]]
    resolved: dict[str, Any]  # what the automatic settings have become so far


@contextmanager
def prepared(spark: SparkSession, source: Source, settings: Settings, progress: Progress) -> Iterator[Prepared]:
    analyser = None if settings.tokens_column else Analyser.standard(settings.language)
    with ExitStack() as scope:
        with progress.stage("read"):
            documents, files = open_source(spark, source, columns_in_use(settings))
            spread = spread_out(documents, settings)
            if not spread.documents:
                raise InputError("There is no usable text: the input has no rows.")
            classes = _classes(documents, settings) if settings.label_column else ()
        with progress.stage("tokenise"):
            tokenised = scope.enter_context(cached(tokenise(spread.rows, analyser)))
            vocabulary, min_df, max_df = choose_vocabulary(tokenised, spread.documents, settings)
        with progress.stage("encode"):
            corpus = scope.enter_context(encoded(tokenised, vocabulary, classes))
        resolved = {"partitions": spread.partitions, "min_df": min_df, "max_df": max_df}
        yield Prepared(corpus, analyser, spread, tokenised, files, resolved)


def _classes(documents: DataFrame, settings: Settings) -> tuple[str, ...]:
    if settings.topics == "auto":
        return find_classes(documents, "label")
    return find_classes(
        documents, "label", settings.topics, "as each seeds a topic. Raise --topics, or set it to auto."
    )
