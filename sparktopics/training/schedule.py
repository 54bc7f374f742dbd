"""How many topics to fit, which documents each round sees, and when to stop."""

from collections.abc import Sequence

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus

#: Each sample that training passes through is this many times as large as the one before.
GROWTH = 8
_LEAST_FOR_OWN_TOPICS = 50


def automatic_topics(corpus: Corpus, settings: Settings, language_shares: Sequence[float] = (1.0,)) -> int:
    """4 for 20 documents, 25 for 2,000 and about 160 for 200,000, in each language; fewer if there are few terms."""
    minor = [size for share in language_shares[1:] if (size := share * corpus.documents) >= _LEAST_FOR_OWN_TOPICS]
    wanted = sum(1.2 * size**0.4 for size in (corpus.documents - sum(minor), *minor))
    by_size = min(round(wanted), 500, corpus.documents, len(corpus.vocabulary) // 4)
    return max(by_size, least_topics(corpus, settings))


def least_topics(corpus: Corpus, settings: Settings) -> int:
    return max(settings.levels[-1] + 1 if settings.levels and settings.levels != "auto" else 1, len(corpus.classes))


def sample_shares(corpus: Corpus, topics: int) -> list[float]:
    """Rising shares of the corpus, ending in 1. Topics take many rounds to form, but a sample is enough for that."""
    enough = corpus.share_for(max(15_000, 150 * topics), 20_000 * max(topics, 100), least_documents=5_000)
    shares = [1.0]
    while shares[0] >= 3 * enough:
        shares.insert(0, max(shares[0] / GROWTH, enough))
    return shares


def start_share(corpus: Corpus, topics: int) -> float:
    """The sample that comes to the driver, to make the start from and to hold documents out of."""
    bounded = corpus.share_for(
        max(20_000, 40 * topics), max(3_000_000, 5_000 * topics), least_documents=5 * topics + 100
    )
    return min(sample_shares(corpus, topics)[0], bounded)


def held_out_count(corpus: Corpus, sampled: int) -> int:
    """A twentieth of the documents, and 1,000 at most. A tiny corpus spares none, and is judged on itself."""
    count = min(corpus.documents // 20, 1_000, sampled // 10)
    return count if count >= 10 else 0


def has_settled(perplexities: Sequence[float], tolerance: float, patience: int) -> bool:
    """Whether the last `patience` rounds have beaten the best before them by less than `tolerance` each."""
    if len(perplexities) <= patience:
        return False
    return min(perplexities[-patience:]) >= min(perplexities[:-patience]) * (1 - tolerance) ** patience
