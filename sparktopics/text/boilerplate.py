"""Finding and removing boilerplate: passages that many documents repeat word for word, such as a licence.

A passage is known by the hashes of its shingles, which are runs of consecutive terms.
"""

from dataclasses import dataclass

import numpy as np

from sparktopics.text.shingles import count_uncovered, covered_by, shared_shingles
from sparktopics.text.tokens import Tokens


@dataclass(frozen=True)
class BoilerplateConstants:
    """What counts as boilerplate."""

    #: The terms in a shingle. Fewer find shorter passages, but also recur in ordinary prose. Models store hashes of
    #: this length, so raise `RULES_VERSION` if it changes.
    shingle_length: int = 10
    #: The share of the sample's documents that must have a shingle. A lower share finds rarer passages, and removes
    #: popular quotations too.
    min_share: float = 0.05
    #: They must also be this many. Fewer find boilerplate in a tiny corpus, but take a few duplicates for it.
    min_documents: int = 10
    #: A document that would be left with fewer tokens keeps its passages: they are what it says. A higher number
    #: empties fewer documents, and leaves boilerplate in more short ones.
    min_tokens_left: int = 5
    #: If that holds for more than this share of the documents with such passages, the corpus is made of them, and none
    #: is boilerplate. A higher share removes it from more corpora, at the risk of removing their content.
    max_emptied_share: float = 0.25


BOILERPLATE = BoilerplateConstants()


def find_boilerplate(sample: Tokens) -> tuple[int, ...]:
    """Return the hashes, ascending, of the shingles that many documents of `sample` share.

    There are none if the documents consist of little else.
    """
    min_documents = max(BOILERPLATE.min_share * len(sample.language), BOILERPLATE.min_documents)
    shingles = shared_shingles(sample, BOILERPLATE.shingle_length, min_documents)
    tokens_left = count_uncovered(sample, covered_by(sample, BOILERPLATE.shingle_length, shingles))
    has_passage = tokens_left < sample.lengths
    is_emptied = has_passage & (tokens_left < BOILERPLATE.min_tokens_left)
    if is_emptied.sum() > BOILERPLATE.max_emptied_share * has_passage.sum():
        return ()
    return tuple(shingles.tolist())


def remove_boilerplate(tokens: Tokens, boilerplate: tuple[int, ...]) -> Tokens:
    """Drop the `tokens` that lie in a shingle of `boilerplate`, except from a document that has little else."""
    if not boilerplate:
        return tokens
    is_covered = covered_by(tokens, BOILERPLATE.shingle_length, np.array(boilerplate, np.uint64))
    would_be_emptied = count_uncovered(tokens, is_covered) < BOILERPLATE.min_tokens_left
    return tokens.where(~is_covered | would_be_emptied[tokens.row_ids])
