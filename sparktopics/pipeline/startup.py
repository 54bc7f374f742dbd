"""Getting a session, with the kernels made ready while the JVM starts."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import cast

import numpy as np
from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

from sparktopics.kernels.csr import CSR
from sparktopics.kernels.document import EStepParams
from sparktopics.kernels.witnesses import add_witnesses
from sparktopics.progress import log
from sparktopics.spark.session import refuse_connect, running_session, start_session
from sparktopics.stages.shared.reference import Reference
from sparktopics.text.analyser import Analyser
from sparktopics.topics import em
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.initialisation import FIRST_BLEND, initial_topics
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.vocabulary import Vocabulary
from sparktopics.topics.witnesses import Witnesses


def get_session(spark_settings: Mapping[str, str]) -> SparkSession:
    """The running session if there is one, which is left as it is."""
    refuse_connect(spark_settings)
    if spark := running_session():
        for name in (name for name, value in spark_settings.items() if spark.conf.get(name, None) != value):
            log.warning("%s has no effect, as a Spark session is running already.", name)
    with ThreadPoolExecutor(1) as pool:
        compiled = pool.submit(compile_kernels)
        spark = spark or start_session(spark_settings)
        compiled.result()
    return spark


@contextmanager
def session_for_command(spark_settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """Stops the session afterwards, unless it was running before."""
    is_ours = running_session() is None
    spark = get_session(spark_settings)
    try:
        yield spark
    finally:
        if is_ours:
            with suppress(Py4JError, ConnectionError):  # the JVM may be gone, and that failure is the one to report
                spark.stop()


def compile_kernels() -> None:
    """Run each kernel once. On a cold cache that compiles it here, where workers on this machine will find it."""
    counts = np.ones(2, np.int64)
    vocabulary = Vocabulary(["aa", "bb"], ["aa", "bb"], counts, counts, [], documents=1)
    documents = vocabulary.encode(Analyser(()).analyse(["aa bb"]))
    topics = initial_topics("lda", documents, vocabulary, count=1, seed=0)
    em.expect([documents.bags], topics, cast(EStepParams, topics.method.forming), FIRST_BLEND)
    DocumentCompletion.split(documents.bags, seed=0).perplexity(topics)
    ones, key = np.ones(1, np.float32), np.zeros(1, np.int64)
    add_witnesses(documents.bags, key, Witnesses.none(len(vocabulary)).keys)
    reference = Reference(CSR.empty(2), np.zeros(1, np.uint64), ones, ones, key)
    reference.neighbours(InferredBatch.infer(documents, vocabulary, topics))
