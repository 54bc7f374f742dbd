import pytest

from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Corpus
from sparktopics.training.schedule import automatic_topics


@pytest.mark.parametrize(
    ("documents", "terms", "topics"), [(1, 2, 1), (20, 500, 4), (200_000, 50_000, 158), (10**9, 10**5, 500)]
)
def test_the_automatic_number_of_topics_grows_with_the_corpus(documents, terms, topics):
    corpus = Corpus(blocks=None, vocabulary=range(terms), documents=documents, nonzeros=0, tokens=0)
    assert automatic_topics(corpus, validate({})) == topics
