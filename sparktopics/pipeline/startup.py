"""Getting a Spark session, while the numba kernels are compiled in the time that the JVM takes to start."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

from sparktopics.kernels.csr import CSR
from sparktopics.kernels.witnesses import add_witnesses
from sparktopics.progress import log
from sparktopics.spark.session import refuse_connect, running_session, start_session
from sparktopics.stages.shared.reference import Reference
from sparktopics.text.analyser import Analyser
from sparktopics.topics import em
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.initialisation import INITIALISATION, initial_topics
from sparktopics.topics.lda import CollapsedLda
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.topics.witnesses import Witnesses


def get_session(spark_settings: Mapping[str, str]) -> SparkSession:
    """Return the running Spark session, or start one.

    Args:
        spark_settings: Spark's properties for a new session. A running one is left as it is, with a warning for each
            property that differs.

    Raises:
        SettingsError: The session would be Spark Connect's, or Spark cannot start.
    """
    refuse_connect(spark_settings)
    spark = running_session()
    if spark:
        warn_of_ignored_settings(spark, spark_settings)
    with ThreadPoolExecutor(1) as pool:
        compiling = pool.submit(compile_kernels)
        spark = spark or start_session(spark_settings)
        compiling.result()
    return spark


def warn_of_ignored_settings(spark: SparkSession, spark_settings: Mapping[str, str]) -> None:
    """Warn of each of `spark_settings` that the running session `spark` does not have already."""
    for name, value in spark_settings.items():
        if spark.conf.get(name, None) != value:
            log.warning("%s has no effect, as a Spark session is running already.", name)


@contextmanager
def session_for_command(spark_settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """Yield `get_session(spark_settings)`, and stop the session afterwards unless it was running before."""
    is_ours = running_session() is None
    spark = get_session(spark_settings)
    try:
        yield spark
    finally:
        if is_ours:
            with suppress(Py4JError, ConnectionError):  # the JVM may be gone, and that failure is the one to report
                spark.stop()


def compile_kernels() -> None:
    """Run the kernels of a default run once, on one tiny document.

    If numba's cache is cold, that compiles them into it, where the workers on this machine will find them.
    """
    terms = ["aa", "bb"]
    counts = np.ones(len(terms), np.int64)
    vocabulary = Vocabulary(terms, terms, counts, counts, too_common=[], documents=1)
    documents = vocabulary.encode(Analyser(()).analyse(["aa bb"]))

    model = CollapsedLda(topic_count=1)
    topics = initial_topics(model.name, documents, vocabulary, count=1, seed=0)
    em.expect([documents.bags], topics, model.forming, INITIALISATION.first_blend)
    DocumentCompletion.split(documents.bags, seed=0).perplexity(topics)

    text_keys = np.zeros(1, np.int64)
    add_witnesses(documents.bags, text_keys, Witnesses.none(len(vocabulary)).keys)

    ones = np.ones(1, np.float32)
    reference = Reference(CSR.empty(len(terms)), np.zeros(1, np.uint64), ones, ones, text_keys)
    reference.neighbours(InferredBatch.infer(documents, vocabulary, topics))
