"""From a job's input to a cached corpus."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.classes import find_classes
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.partitioning import Spread, spread_out
from sparktopics.corpus.terms import choose_vocabulary
from sparktopics.corpus.tokenising import MOST_COPIES, sample_tokens, tokenise
from sparktopics.errors import InputError
from sparktopics.model.phrases import find_phrases
from sparktopics.pipeline.sources import Source, open_source
from sparktopics.progress import Progress
from sparktopics.settings import Settings
from sparktopics.spark.scopes import cached
from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import language_groups
from sparktopics.text.notices import find_notices
from sparktopics.text.tokens import Tokens

STAGES = ("read", "tokenise", "encode")


class Prepared(NamedTuple):
    corpus: Corpus
    analyser: Analyser | None
    spread: Spread
    tokenised: DataFrame
    files: list[dict[str, Any]]
    language_shares: list[float]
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
            copies = MOST_COPIES if settings.min_df == "auto" else max(MOST_COPIES, settings.min_df)
            tokenised, counted, sample = _tokenised(spread, analyser, copies, scope)
            if analyser and sample and (notices := find_notices(sample)):
                tokenised.unpersist()
                analyser = replace(analyser, notices=notices)
                tokenised, counted, sample = _tokenised(spread, analyser, copies, scope)
            vocabulary, min_df, max_df = choose_vocabulary(tokenised, counted, settings)
            vocabulary = replace(vocabulary, phrases=find_phrases(sample, vocabulary) if sample else ())
        with progress.stage("encode"):
            corpus = scope.enter_context(encoded(tokenised, vocabulary, classes))
        resolved = {"partitions": spread.partitions, "min_df": min_df, "max_df": max_df}
        worded = sample.language[sample.sizes > 0] if sample else np.zeros(0, np.int8)
        shares = [len(rows) / len(worded) for rows in language_groups(worded)] if len(worded) else [1.0]
        yield Prepared(corpus, analyser, spread, tokenised, files, shares, resolved)


def _tokenised(
    spread: Spread, analyser: Analyser | None, copies: int, scope: ExitStack
) -> tuple[DataFrame, int, Tokens | None]:
    """The cached blocks; how many of their documents count; and a sample, unless tokens are taken as they are."""
    tokenised = scope.enter_context(cached(tokenise(spread.rows, analyser, copies)))
    ((documents, tokens),) = tokenised.groupBy().sum("documents", "tokens").collect()
    return tokenised, documents, sample_tokens(tokenised, documents, tokens) if analyser else None


def _classes(documents: DataFrame, settings: Settings) -> tuple[str, ...]:
    if settings.topics == "auto":
        return find_classes(documents, "label")
    return find_classes(
        documents, "label", settings.topics, "as each seeds a topic. Raise --topics, or set it to auto."
    )
