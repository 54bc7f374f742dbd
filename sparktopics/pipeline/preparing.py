"""From a job's input to a cached corpus."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.expert_labels import find_classes
from sparktopics.corpus.partitioning import Partitioned, partition_documents
from sparktopics.corpus.tokenising import MOST_COPIES, sample_tokens, tokenise
from sparktopics.corpus.vocabulary import choose_vocabulary
from sparktopics.errors import InputError
from sparktopics.library.reading import Library
from sparktopics.progress import Progress
from sparktopics.spark.executors import check_executors
from sparktopics.spark.scopes import cached
from sparktopics.text.analyser import TOOLS, Analyser
from sparktopics.text.boilerplate import find_boilerplate
from sparktopics.text.languages import language_groups
from sparktopics.text.tokens import Tokens
from sparktopics.topics.phrases import find_phrases

STAGES = ("read", "tokenise", "encode")


class PreparedCorpus(NamedTuple):
    corpus: Corpus
    analyser: Analyser | None
    spread: Partitioned
    tokenised: DataFrame
    digest: int  # of the texts and labels
    language_shares: list[float]
    resolved: dict[str, Any]  # what the automatic settings have become so far


class _Tokenised(NamedTuple):
    analyser: Analyser | None
    blocks: DataFrame
    documents: int  # those that count
    tokens: int
    digest: int

    def sample(self) -> Tokens:
        return sample_tokens(self.blocks, self.documents, self.tokens)


@contextmanager
def prepared(
    documents: DataFrame, settings: Settings, progress: Progress, kept: Library | None = None
) -> Iterator[PreparedCorpus]:
    """From `select_columns`' rows. Text rules and vocabulary are chosen afresh, unless a library's are `kept`."""
    with ExitStack() as scope:
        with progress.stage("read"):
            spread = partition_documents(documents, settings)
            if not spread.documents:
                raise InputError("There is no usable text: the input has no rows.")
            classes = _classes(documents, settings) if settings.label_column else ()

        with progress.stage("tokenise"):
            if kept:
                tokenised, sample = _tokenised(spread, kept.model.analyser, settings, scope), None
                vocabulary, min_df, max_df = (
                    kept.model.vocabulary,
                    *map(kept.manifest["resolved"].get, ("min_df", "max_df")),
                )
            else:
                tokenised, sample = _tokenised_afresh(spread, settings, scope)
                vocabulary, min_df, max_df = choose_vocabulary(tokenised.blocks, tokenised.documents, settings)
                vocabulary = replace(vocabulary, phrases=find_phrases(sample, vocabulary) if sample else ())
        with progress.stage("encode"):
            corpus = scope.enter_context(encoded(tokenised.blocks, vocabulary, classes))
        resolved = {"partitions": spread.partitions, "min_df": min_df, "max_df": max_df}
        if analyser := tokenised.analyser:
            resolved["language"] = ",".join(language.code for language in analyser.languages) or "none"
        shares = _language_shares(sample)
        yield PreparedCorpus(corpus, analyser, spread, tokenised.blocks, tokenised.digest, shares, resolved)


def _tokenised(spread: Partitioned, analyser: Analyser | None, settings: Settings, scope: ExitStack) -> _Tokenised:
    if analyser and analyser.tools != TOOLS:
        check_executors(spread.rows.sparkSession, analyser.tools)
    copies = MOST_COPIES if settings.min_df == "auto" else max(MOST_COPIES, settings.min_df)
    blocks = scope.enter_context(cached(tokenise(spread.rows, analyser, copies)))
    return _Tokenised(analyser, blocks, *blocks.groupBy().sum("documents", "tokens", "digest").collect()[0])


def _tokenised_afresh(spread: Partitioned, settings: Settings, scope: ExitStack) -> tuple[_Tokenised, Tokens | None]:
    """With a sample, if there is text. Notices show only in tokens, so a corpus that has some is read twice."""
    if settings.tokens_column:
        return _tokenised(spread, None, settings, scope), None
    analyser = Analyser.standard(settings.language, settings.stop_words, spread.language_samples)
    tokenised = _tokenised(spread, analyser, settings, scope)
    if not (boilerplate := find_boilerplate(sample := tokenised.sample())):
        return tokenised, sample
    tokenised.blocks.unpersist()
    tokenised = _tokenised(spread, replace(analyser, boilerplate=boilerplate), settings, scope)
    return tokenised, tokenised.sample()


def _language_shares(sample: Tokens | None) -> list[float]:
    worded = sample.language[sample.lengths > 0] if sample else np.zeros(0, np.int8)
    return [len(rows) / len(worded) for rows in language_groups(worded)] if len(worded) else [1.0]


def _classes(documents: DataFrame, settings: Settings) -> tuple[str, ...]:
    if settings.topics == "auto":
        return find_classes(documents, "label")
    return find_classes(
        documents, "label", settings.topics, "as each seeds a topic. Raise --topics, or set it to auto."
    )
