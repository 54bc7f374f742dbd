"""Corpora whose right answers are known, and shortcuts from dense arrays to the package's types."""

from contextlib import contextmanager

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.kernels.csr import CSR
from sparktopics.spark.scopes import cached
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: By language: the words that its two themes share, then each theme's own.
THEMES = {
    "en": {
        "shared": "report study results measured",
        "sky": "galaxy galaxies telescope orbit planets comet nebula stars astronomer eclipse",
        "food": "recipe butter flour oven baking dough sugar pastry kitchen cheese",
    },
    "ru": {
        "shared": "доклад доклада неделя город",
        "sport": "футбол футбола матч матча тренер команды стадион вратарь болельщики турнир",
        "books": "библиотека библиотеки книга книги читатель каталог роман писатель рукопись журнал",
    },
    "zh": {
        "shared": "记者 消息 今天 北京",
        "cars": "汽车 发动机 轮胎 驾驶 油耗 车型 变速箱 方向盘 轿车 刹车",
        "health": "医生 医院 治疗 患者 药物 手术 疾病 护士 症状 疫苗",
    },
}
_JOINERS = {"en": " and the ", "ru": " и ", "zh": "的"}
#: Texts with no term, by the id that `themed_documents` gives them.
UNUSABLE = {"null": None, "blank": "", "spaces": " \n ", "digits": "12 345", "stop words": "the of and"}
#: Boilerplate, as at the foot of an email.
NOTICE = (
    " This message is confidential, legally privileged, and intended solely for its named recipient. Unauthorised"
    " copying, disclosure or distribution is strictly prohibited."
)
#: One word of a theme among words that no other document has.
STRAY = "telescope glacier volcano tundra monsoon savanna delta fjord canyon geyser lagoon plateau atoll dune reef"


def themed_documents(each=50, seed=0):
    """Six themes in three languages; documents with no usable text; one with unknown terms only; and a stray."""
    rng = np.random.default_rng(seed)
    rows = []
    for language, themes in THEMES.items():
        for theme in list(themes)[1:]:
            for number in range(each):
                words = [
                    *rng.choice(themes[theme].split(), rng.integers(15, 40)),
                    *rng.choice(themes["shared"].split(), 5),
                ]
                text = _JOINERS[language].join(rng.permutation(words))
                rows.append({"doc_id": f"{theme}-{number}", "text": text, "theme": theme, "language": language})
    others = UNUSABLE | {"unknown": "zyzzyva quokka", "stray": STRAY}
    return rows + [{"doc_id": name, "text": text, "theme": None, "language": None} for name, text in others.items()]


def invented_documents(themes, each, length=60):
    """Up to six themes of invented words with Zipf frequencies, and shared words. A text depends on its id alone."""
    syllables = [first + second for first in "bdfgkmpvz" for second in "aou"]
    words = np.random.default_rng(0).permutation(
        [a + b + c for a in syllables for b in syllables for c in syllables[:3]]
    )

    def text(theme, number):
        rng = np.random.default_rng([theme, number])
        ranks = (300 ** rng.random(length)).astype(int) - 1
        return " ".join(words[ranks + 300 * np.where(rng.random(length) < 0.15, 6, theme)])

    return [
        {"doc_id": f"{theme}-{number}", "text": text(theme, number), "theme": theme}
        for theme in themes
        for number in range(each)
    ]


def planted(documents=1500, terms=400, topics=8, length=80, alpha=0.1, seed=0):
    """Counts drawn from LDA itself (D x W), and its topics (K x W)."""
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(terms, 0.05), topics)
    theta = rng.dirichlet(np.broadcast_to(alpha, topics), documents)
    return np.array([rng.multinomial(length, row / row.sum()) for row in theta @ phi]), phi


def matched_distances(found, phi):
    """Each planted topic's total variation distance from the found topic matched to it, and that topic."""
    distances = np.abs(phi[:, None] - found[None]).sum(2) / 2
    rows, columns = linear_sum_assignment(distances)
    return distances[rows, columns], columns


def term_lists(tokens):
    """Each document's terms, as strings."""
    terms = [tokens.terms[term] for term in tokens.word_terms[tokens.words]]
    return [terms[first:last] for first, last in zip(tokens.indptr, tokens.indptr[1:], strict=False)]


def rows_of(dense):
    """A dense matrix as a float32 `CSR`."""
    return CSR.from_scipy(sparse.csr_array(np.asarray(dense, np.float32)))


def topics_of(counts, alpha=0.1, kind="lda"):
    """`Topics` from dense counts, W x K."""
    counts = np.asarray(counts)
    alpha = np.broadcast_to(alpha, counts.shape[1]).astype(np.float32)
    return Topics(kind, rows_of(counts), alpha, smoothing_for(counts.sum(1) + 1))


def inferred_batch(mixtures, vectors):
    """An `InferredBatch` from dense mixtures (D x K) and term vectors (D x W)."""
    size = len(mixtures)
    documents = Documents(rows_of(vectors), np.ones(size, int), np.zeros(size, np.float32), np.zeros(size, np.int8))
    return InferredBatch(documents, rows_of(mixtures), rows_of(mixtures), rows_of(vectors))


@contextmanager
def corpus_of(spark, bags, partitions=2, labels=None):
    """A cached `Corpus` from dense counts, D x W. `labels` gives each document's class, counted from 0."""
    size = len(bags)
    names = [str(term) for term in range(bags.shape[1])]
    documents = Documents(rows_of(bags), bags.sum(1), np.zeros(size, np.float32), np.zeros(size, np.int8))
    parts = (np.arange(first, size, partitions) for first in range(partitions))
    whole = Block(documents, np.arange(size) / size, np.full(size, -1) if labels is None else labels)
    blocks = [whole.take(rows) for rows in parts]
    classes = () if labels is None else tuple(map(str, np.unique(labels)))
    vocabulary = Vocabulary(names, names, (bags > 0).sum(0), bags.sum(0) + 1, [], size)
    with cached(spark.sparkContext.parallelize(blocks, partitions)) as cache:
        yield Corpus(cache, vocabulary, size, np.count_nonzero(bags), int(bags.sum()), classes)
