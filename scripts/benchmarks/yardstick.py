"""One matrix for every system, and one way of judging the topics that each finds in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from sparktopics.kernels.csr import CSR, count_pairs, offsets_of
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import tokens_from_lists
from sparktopics.topics.metrics import DocumentCompletion, coherence

_LABELLED_SAMPLE = 10_000


@dataclass(frozen=True)
class Task:
    train: CSR
    held_out: DocumentCompletion
    terms: list[str]
    labels: NDArray[Any] | None  # of the training documents

    @staticmethod
    def of(corpus: Path, test: Path | None, column: str, label_column: str | None) -> "Task":
        """Text is tokenised as sparktopics does it. Terms in fewer than 5 documents, or in over half, are dropped."""
        table = pq.read_table(corpus)
        if test:
            held = pq.read_table(test)[column]
        else:
            table = table.take(np.random.default_rng(0).permutation(len(table)))
            count = min(len(table) // 10, 4_000)
            held, table = table[column][:count], table[count:]
        content = pa.concat_arrays([*table[column].chunks, *held.chunks])
        tokens = tokens_from_lists(content) if pa.types.is_list(content.type) else Analyser.standard().analyse(content)
        counts = count_pairs(tokens.row_ids, tokens.term_of[tokens.words], len(content)).to_scipy(len(tokens.terms))
        documents = np.bincount(counts.indices, minlength=counts.shape[1])
        in_training = counts[: len(table)].sum(0) > 0
        kept = np.flatnonzero((documents >= 5) & (documents <= len(content) / 2) & in_training)
        bags = CSR.from_scipy(counts[:, kept])
        usable = np.flatnonzero(bags.row_lengths[: len(table)])
        labels = table[label_column].to_numpy()[usable] if label_column else None
        held_out = DocumentCompletion.split(bags.slice_rows(len(table), bags.n_rows), seed=0)
        return Task(bags.take(usable), held_out, [tokens.terms[term] for term in kept], labels)

    def token_lists(self) -> pa.ListArray:
        """The training documents, each term spelt as its number."""
        numbers = np.repeat(self.train.indices, self.train.data.astype(np.int64))
        starts = offsets_of(self.train.row_sums().astype(np.int64)).astype(np.int32)
        return pa.ListArray.from_arrays(starts, pa.array(numbers).cast(pa.string()))

    def judge(self, weights: NDArray[Any]) -> dict[str, float]:
        """From terms x topics, on any scale. Mixtures are inferred here, so that no system's own inference counts."""
        unigram = np.bincount(self.train.indices, self.train.data, len(self.terms))
        phi = 0.999 * weights / np.maximum(weights.sum(0), 1e-30) + 0.001 * unigram[:, None] / unigram.sum()
        phi = phi.astype(np.float32)
        seen, unseen = self.held_out
        losses = [
            -np.average(np.log(_likelihoods(unseen, _fold_in(seen, phi, prior, 30), phi)), weights=unseen.data)
            for prior in (0.02, 0.1, 0.3)
        ]
        top = np.argsort(-phi, axis=0)[:10].T
        nmi = np.nan
        if self.labels is not None:
            found = _fold_in(self.train.slice_rows(0, _LABELLED_SAMPLE), phi, 0.05, 15).argmax(1)
            nmi = normalized_mutual_info_score(self.labels[:_LABELLED_SAMPLE], found)
        return {
            "perplexity": float(np.exp(min(losses))),
            "NPMI": float(coherence(list(top), self.train, len(self.terms)).mean()),
            "diversity": len(np.unique(top)) / top.size,
            "NMI": float(nmi),
        }


def _likelihoods(bags: CSR, theta: NDArray[np.float32], phi: NDArray[np.float32]) -> NDArray[np.float32]:
    bounds = zip(bags.indptr, bags.indptr[1:], strict=False)
    return np.concatenate([phi[bags.indices[a:b]] @ mixture for (a, b), mixture in zip(bounds, theta, strict=True)])


def _fold_in(bags: CSR, phi: NDArray[np.float32], prior: float, steps: int) -> NDArray[np.float32]:
    """Plain EM for the mixtures, with `prior` added to every topic's tokens."""
    theta = np.full((bags.n_rows, phi.shape[1]), 1 / phi.shape[1], np.float32)
    for _ in range(steps):
        ratios = bags.with_data(bags.data / _likelihoods(bags, theta, phi))
        tokens = theta * (ratios.to_scipy(len(phi)) @ phi) + np.float32(prior)
        theta = tokens / tokens.sum(1, keepdims=True)
    return theta
