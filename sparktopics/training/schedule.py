"""How many topics to fit, and how large the samples of a training are."""

from collections.abc import Sequence
from dataclasses import dataclass

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus


@dataclass(frozen=True)
class TopicCountConstants:
    """The automatic number of topics, which is factor * documents ** exponent for each language."""

    #: Higher gives finer topics at every size, with more duplicates among them and slower rounds.
    factor: float = 1.2
    #: Higher does the same, chiefly for large corpora.
    exponent: float = 0.4
    #: The cap. Higher gives the largest corpora finer topics, and takes more time and memory.
    max_topics: int = 500
    #: A topic needs this many terms. Lower lets a small vocabulary have more topics, which are harder to tell apart.
    min_terms_per_topic: int = 4
    #: A language with fewer documents adds no topics of its own. Lower serves smaller ones, with thinner topics.
    min_language_documents: int = 50


@dataclass(frozen=True)
class SamplingConstants:
    """The sizes of the samples that a training uses."""

    #: Topics form on a sample of this many documents, or so many per topic if that is more. A larger sample finds
    #: smaller themes, and slows the many forming rounds.
    forming_documents: int = 15_000
    forming_documents_per_topic: int = 150
    #: With long documents it stops at this many non-zeros, or so many per topic if that is more. The same trade.
    forming_nonzeros: int = 2_000_000
    forming_nonzeros_per_topic: int = 20_000
    #: However long they are, it has this many documents. The same trade.
    min_forming_documents: int = 5_000
    #: Each sample is up to this many times as large as the one before. Higher makes fewer samples, and leaves more
    #: rounds to the larger ones.
    growth: int = 8
    #: A sample is preceded by a smaller one only if it is this many times what forming needs. Lower samples smaller
    #: corpora too, for a saving that the extra rounds may eat up.
    min_growth: int = 3
    #: The same three kinds of limit for the start sample, which comes to the driver. A larger one gives better first
    #: topics, and takes the driver's time and memory.
    start_documents: int = 20_000
    start_documents_per_topic: int = 40
    start_nonzeros: int = 3_000_000
    start_nonzeros_per_topic: int = 5_000
    #: The start sample has at least so many documents per topic, and some spare. Fewer risk empty first topics.
    min_start_documents_per_topic: int = 5
    spare_start_documents: int = 100
    #: One in so many of the corpus is held out, but no more than one in so many of the start sample, and no more than
    #: the cap. More held-out documents give a steadier perplexity, and cost the driver time in every round.
    held_out_one_in: int = 20
    held_out_one_in_sample: int = 10
    max_held_out: int = 1_000
    #: If fewer would be held out, none is. Lower judges smaller corpora on unseen documents, by a noisier figure.
    min_held_out: int = 10


TOPIC_COUNT = TopicCountConstants()
SAMPLING = SamplingConstants()


def automatic_topics(corpus: Corpus, settings: Settings, language_shares: Sequence[float] = (1.0,)) -> int:
    """Choose the number of topics when the user has not.

    Each language gets 4 for 20 documents, 25 for 2,000 and about 160 for 200,000. A corpus with few terms gets fewer.

    Args:
        corpus: The documents.
        settings: Their `levels` may call for more topics; see `min_topic_count`.
        language_shares: The share of the documents in each of the corpus's languages, the largest first.
    """
    other_sizes = [share * corpus.documents for share in language_shares[1:]]
    other_sizes = [size for size in other_sizes if size >= TOPIC_COUNT.min_language_documents]
    sizes = [corpus.documents - sum(other_sizes), *other_sizes]
    wanted = round(sum(TOPIC_COUNT.factor * size**TOPIC_COUNT.exponent for size in sizes))
    allowed = min(TOPIC_COUNT.max_topics, corpus.documents, len(corpus.vocabulary) // TOPIC_COUNT.min_terms_per_topic)
    return max(min(wanted, allowed), min_topic_count(corpus, settings))


def min_topic_count(corpus: Corpus, settings: Settings) -> int:
    """Return the fewest topics that will do: one for each expert label, and more than the finest level has nodes."""
    for_levels = settings.levels[-1] + 1 if settings.levels and settings.levels != "auto" else 1
    return max(for_levels, len(corpus.classes))


def sample_shares(corpus: Corpus, topics: int) -> list[float]:
    """Return the rising shares of the corpus that a training of so many topics passes through. The last is 1.

    Topics take many rounds to form, but a sample is enough for that.
    """
    enough = corpus.share_for(
        max(SAMPLING.forming_documents, SAMPLING.forming_documents_per_topic * topics),
        max(SAMPLING.forming_nonzeros, SAMPLING.forming_nonzeros_per_topic * topics),
        SAMPLING.min_forming_documents,
    )
    shares = [1.0]
    while shares[0] >= SAMPLING.min_growth * enough:
        shares.insert(0, max(shares[0] / SAMPLING.growth, enough))
    return shares


def start_share(corpus: Corpus, topics: int) -> float:
    """Return the share of the corpus that comes to the driver, to make so many first topics and to hold some out."""
    affordable = corpus.share_for(
        max(SAMPLING.start_documents, SAMPLING.start_documents_per_topic * topics),
        max(SAMPLING.start_nonzeros, SAMPLING.start_nonzeros_per_topic * topics),
        SAMPLING.min_start_documents_per_topic * topics + SAMPLING.spare_start_documents,
    )
    return min(sample_shares(corpus, topics)[0], affordable)


def held_out_count(corpus: Corpus, sampled: int) -> int:
    """Return how many of the start sample's `sampled` documents to hold out. A tiny corpus spares none."""
    count = min(
        corpus.documents // SAMPLING.held_out_one_in, sampled // SAMPLING.held_out_one_in_sample, SAMPLING.max_held_out
    )
    return count if count >= SAMPLING.min_held_out else 0
