"""From a job's documents to a cached corpus: partition, tokenise, choose the vocabulary, and encode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus, encoded
from sparktopics.corpus.expert_labels import find_classes
from sparktopics.corpus.partitioning import Partitioned, partition_documents
from sparktopics.corpus.tokenising import TOKENISING, sample_tokens, tokenise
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

#: As the progress log names them.
STEPS = ("read", "tokenise", "encode")


class PreparedCorpus(NamedTuple):
    """A corpus that is ready to train on, with the steps on the way to it."""

    corpus: Corpus
    analyser: Analyser | None  # None with a tokens column
    partitioned: Partitioned
    tokenised: DataFrame  # `tokenise`'s blocks, cached: every document, with its unknown terms too
    digest: int  # of the texts and labels
    language_shares: list[float]  # of the main languages, the commonest first
    min_df: int
    max_df: float


class _Tokenised(NamedTuple):
    analyser: Analyser | None
    blocks: DataFrame
    documents: int  # without the surplus copies
    tokens: int
    digest: int

    def sample(self) -> Tokens:
        return sample_tokens(self.blocks, self.documents, self.tokens)


@contextmanager
def prepared(
    documents: DataFrame, settings: Settings, progress: Progress, kept: Library | None = None
) -> Iterator[PreparedCorpus]:
    """Yield the corpus of `documents`, which are `select_columns`' rows. It stays cached until the block ends.

    Text rules and vocabulary are chosen afresh, unless those of a library are `kept`.

    Raises:
        InputError: There is no usable text, an id is null or repeated, or there are too many expert labels.
        SettingsError: `min_df` and `max_df` leave no term.
    """
    with ExitStack() as scope:
        with progress.stage("read"):
            partitioned = partition_documents(documents, settings)
            if not partitioned.documents:
                raise InputError("There is no usable text: the input has no rows.")
            classes = _expert_classes(documents, settings) if settings.label_column else ()

        with progress.stage("tokenise"):
            if kept:
                tokenised, sample = _tokenise(partitioned, kept.model.analyser, settings, scope), None
                vocabulary = kept.model.vocabulary
                min_df, max_df = kept.metadata.resolved.min_df, kept.metadata.resolved.max_df
            else:
                tokenised, sample = _tokenise_afresh(partitioned, settings, scope)
                vocabulary, min_df, max_df = choose_vocabulary(tokenised.blocks, tokenised.documents, settings)
                vocabulary = replace(vocabulary, phrases=find_phrases(sample, vocabulary) if sample else ())

        with progress.stage("encode"):
            corpus = scope.enter_context(encoded(tokenised.blocks, vocabulary, classes))
        yield PreparedCorpus(
            corpus=corpus,
            analyser=tokenised.analyser,
            partitioned=partitioned,
            tokenised=tokenised.blocks,
            digest=tokenised.digest,
            language_shares=_language_shares(sample),
            min_df=min_df,
            max_df=max_df,
        )


def _tokenise(partitioned: Partitioned, analyser: Analyser | None, settings: Settings, scope: ExitStack) -> _Tokenised:
    """Tokenise every document into a cache that lasts as long as `scope`."""
    if analyser and analyser.tools != TOOLS:
        check_executors(partitioned.rows.sparkSession, analyser.tools)
    copies = TOKENISING.max_copies if settings.min_df == "auto" else max(TOKENISING.max_copies, settings.min_df)
    blocks = scope.enter_context(cached(tokenise(partitioned.rows, analyser, copies)))
    return _Tokenised(analyser, blocks, *blocks.groupBy().sum("documents", "tokens", "digest").collect()[0])


def _tokenise_afresh(
    partitioned: Partitioned, settings: Settings, scope: ExitStack
) -> tuple[_Tokenised, Tokens | None]:
    """Choose the text rules and tokenise; with a sample of the tokens, if they come from text.

    Boilerplate shows only in tokens, so a corpus that has some is tokenised twice.
    """
    if settings.tokens_column:
        return _tokenise(partitioned, None, settings, scope), None
    analyser = Analyser.standard(settings.language, settings.stop_words, partitioned.language_samples)
    tokenised = _tokenise(partitioned, analyser, settings, scope)
    sample = tokenised.sample()
    boilerplate = find_boilerplate(sample)
    if not boilerplate:
        return tokenised, sample
    tokenised.blocks.unpersist()
    tokenised = _tokenise(partitioned, replace(analyser, boilerplate=boilerplate), settings, scope)
    return tokenised, tokenised.sample()


def _language_shares(sample: Tokens | None) -> list[float]:
    languages = sample.language[sample.lengths > 0] if sample else np.zeros(0, np.int8)
    return [len(rows) / len(languages) for rows in language_groups(languages)] if len(languages) else [1.0]


def _expert_classes(documents: DataFrame, settings: Settings) -> tuple[str, ...]:
    if settings.topics == "auto":
        return find_classes(documents, "label")
    advice = "as each seeds a topic. Raise --topics, or set it to auto."
    return find_classes(documents, "label", settings.topics, advice)
