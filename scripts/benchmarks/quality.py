"""One document-term matrix for every system to train on, and one way of measuring the topics that each finds.

Shapes use D for documents, W for terms and K for topics. `phi` (W, K) is p(term | topic), and `theta` (D, K) is
p(topic | document).
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from sparktopics.kernels.csr import CSR, count_pairs, sizes_to_offsets
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import tokens_from_lists
from sparktopics.topics.metrics import DocumentCompletion, coherence

_MAX_HELD_OUT = 4_000
_MIN_DOCUMENTS_PER_TERM = 5
#: NMI is measured on this many training documents.
_NMI_DOCUMENTS = 10_000
#: Each system's perplexity is its best under these priors, so that no one prior favours a system.
_PRIORS = (0.02, 0.1, 0.3)
_TOP_TERMS = 10


@dataclass(frozen=True)
class SharedCorpus:
    """The term counts that every system trains on, and what its topics are measured against."""

    train: CSR
    held_out: DocumentCompletion
    terms: list[str]
    labels: NDArray[Any] | None  # of the training documents

    @staticmethod
    def read(corpus: Path, test: Path | None, column: str, label_column: str | None) -> "SharedCorpus":
        """Tokenise a corpus as sparktopics does, and drop the terms in fewer than 5 documents or in over half.

        Args:
            corpus: A Parquet file.
            test: A Parquet file of held-out documents. Without one, a tenth of `corpus` is held out, up to 4,000.
            column: Holds text, or lists of tokens.
            label_column: Holds the classes for NMI.
        """
        table = pq.read_table(corpus)
        if test:
            held_out_content = pq.read_table(test)[column]
        else:
            table = table.take(np.random.default_rng(0).permutation(len(table)))
            held_out_count = min(len(table) // 10, _MAX_HELD_OUT)
            held_out_content = table[column][:held_out_count]
            table = table[held_out_count:]
        content = pa.concat_arrays([*table[column].chunks, *held_out_content.chunks])
        tokens = tokens_from_lists(content) if pa.types.is_list(content.type) else Analyser.standard().analyse(content)
        counts = count_pairs(tokens.row_ids, tokens.word_terms[tokens.words], len(content)).to_scipy(len(tokens.terms))

        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        is_in_range = (frequencies >= _MIN_DOCUMENTS_PER_TERM) & (frequencies <= len(content) / 2)
        is_in_training = counts[: len(table)].sum(0) > 0
        kept_terms = np.flatnonzero(is_in_range & is_in_training)
        bags = CSR.from_scipy(counts[:, kept_terms])
        non_empty = np.flatnonzero(bags.row_lengths[: len(table)])
        return SharedCorpus(
            train=bags.take(non_empty),
            held_out=DocumentCompletion.split(bags.slice_rows(len(table), bags.n_rows), seed=0),
            terms=[tokens.terms[term] for term in kept_terms.tolist()],
            labels=table[label_column].to_numpy()[non_empty] if label_column else None,
        )

    def token_lists(self) -> pa.ListArray:
        """Return the training documents as lists of tokens, each term spelt as its index."""
        indices = np.repeat(self.train.indices, self.train.data.astype(np.int64))
        offsets = sizes_to_offsets(self.train.row_sums().astype(np.int64)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, pa.array(indices).cast(pa.string()))

    def measure_quality(self, weights: NDArray[Any]) -> dict[str, float]:
        """Return the perplexity, NPMI, diversity and NMI of topics, given as `weights` (W, K) on any scale.

        Mixtures are inferred here, so that no system's own inference counts.
        """
        unigram = np.bincount(self.train.indices, self.train.data, len(self.terms))
        # A little of the corpus's own distribution keeps a term that no topic has from being impossible.
        phi = 0.999 * weights / np.maximum(weights.sum(0), 1e-30) + 0.001 * unigram[:, None] / unigram.sum()
        phi = phi.astype(np.float32)
        seen, unseen = self.held_out
        losses = []
        for prior in _PRIORS:
            theta = _infer_mixtures(seen, phi, prior, steps=30)
            losses.append(-np.average(np.log(_likelihoods(unseen, theta, phi)), weights=unseen.data))
        top_terms = np.argsort(-phi, axis=0)[:_TOP_TERMS].T
        nmi = np.nan
        if self.labels is not None:
            theta = _infer_mixtures(self.train.slice_rows(0, _NMI_DOCUMENTS), phi, prior=0.05, steps=15)
            nmi = normalized_mutual_info_score(self.labels[:_NMI_DOCUMENTS], theta.argmax(1))
        return {
            "perplexity": float(np.exp(min(losses))),
            "NPMI": float(coherence(list(top_terms), self.train, len(self.terms)).mean()),
            "diversity": len(np.unique(top_terms)) / top_terms.size,
            "NMI": float(nmi),
        }


def _likelihoods(bags: CSR, theta: NDArray[np.float32], phi: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return p(w | d) = sum_k phi[w, k] theta[d, k] for each stored entry (d, w) of `bags`."""
    rows = zip(pairwise(bags.indptr), theta, strict=True)
    return np.concatenate([phi[bags.indices[start:stop]] @ mixture for (start, stop), mixture in rows])


def _infer_mixtures(bags: CSR, phi: NDArray[np.float32], prior: float, steps: int) -> NDArray[np.float32]:
    """Return `theta` by plain EM with `phi` fixed, adding `prior` to every topic's tokens."""
    theta = np.full((bags.n_rows, phi.shape[1]), 1 / phi.shape[1], np.float32)
    for _ in range(steps):
        ratios = bags.with_data(bags.data / _likelihoods(bags, theta, phi))
        tokens = theta * (ratios.to_scipy(len(phi)) @ phi) + np.float32(prior)
        theta = tokens / tokens.sum(1, keepdims=True)
    return theta
