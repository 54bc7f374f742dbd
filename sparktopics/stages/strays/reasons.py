"""Why a stray is one."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats
from sparktopics.text.gibberish import foreign_share, garbled_share, other_script_share
from sparktopics.text.languages import CHINESE, UNDETERMINED
from sparktopics.text.tokens import NO_LANGUAGE, Tokens
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import RARE, Vocabulary

_SHORT_TOKENS, _UNEXPLAINED_TERMS = 5, 8
#: Of a text's tokens: unknown ones; function words of one language; and strings that no language would spell.
_UNKNOWN_SHARE, _FOREIGN_SHARE, _GARBLED_SHARE = 0.35, 0.25, 0.35


class Explainer(NamedTuple):
    vocabulary: Vocabulary
    topics: Topics
    languages: Collection[int]  # the library's own

    def columns(
        self, tokens: Tokens, inferred: InferredBatch, scores: Floats, is_stray: NDArray[np.bool_]
    ) -> dict[str, pa.Array]:
        """An empty document is not judged, nor one without topics that the rule cannot flag."""
        is_stray = is_stray & (inferred.documents.token_count > 0)
        reasons: list[str | None] = [None] * len(scores)
        terms: list[list[str] | None] = [None] * len(scores)
        for row in np.flatnonzero(is_stray).tolist():
            text = tokens.take(np.array([row]))
            numbers = self.vocabulary.indices_of(text.terms)
            reasons[row] = self._reason(text, numbers)
            terms[row] = self._unexplained(
                text, numbers, inferred.mixtures.slice_rows(row, row + 1).to_dense(len(self.topics))[0]
            )
        is_unjudged = ~(inferred.is_ok | is_stray)
        return {
            "stray_score": pa.array(scores, mask=is_unjudged),
            "is_stray": pa.array(is_stray, mask=is_unjudged),
            "stray_reason": pa.array(reasons, pa.string()),
            "unexplained_terms": pa.array(terms, pa.list_(pa.string())),
        }

    def _reason(self, text: Tokens, numbers: NDArray[np.int32]) -> str:
        if len(text.words) < _SHORT_TOKENS:
            return "too_short"
        is_unknown, language = numbers[text.term_of[text.words]] == RARE, int(text.language[0])
        words, unknown = (
            Counter(text.displays[word] for word in each) for each in (text.words, text.words[is_unknown])
        )
        share = float(is_unknown.mean())
        # A library in a language without rules has that language's function words among its terms.
        if (
            share >= _UNKNOWN_SHARE
            and foreign_share(unknown if UNDETERMINED in self.languages else words) >= _FOREIGN_SHARE
        ):
            return "other_language"
        if share >= _GARBLED_SHARE and share * garbled_share(unknown) >= _GARBLED_SHARE:
            return "garbled"
        if language in (NO_LANGUAGE, *self.languages):
            return "garbled" if language == CHINESE and share > 0.9 else "off_topic"  # any characters pass for words
        is_foreign = language != UNDETERMINED or share * other_script_share(unknown) > 0.5
        return "other_language" if is_foreign and share > 0.5 else "off_topic"

    def _unexplained(self, text: Tokens, numbers: NDArray[np.int32], mixture: Floats) -> list[str]:
        """The terms that add most to the divergence of the text from what its topics predict."""
        terms, firsts, counts = np.unique(text.term_of[text.words], return_index=True, return_counts=True)
        numbers = numbers[terms]
        predicted = np.full(len(terms), 0.5 / self.vocabulary.tokens)  # less than a term that was seen once
        predicted[numbers >= 0] += self.topics.weights_of(numbers[numbers >= 0]) @ mixture
        surprise = np.where(numbers >= RARE, counts * np.log(counts / len(text.words) / predicted), 0)
        order = np.lexsort((firsts, -surprise))[:_UNEXPLAINED_TERMS]
        return [text.displays[word] for word in text.words[firsts[order[surprise[order] > 0]]]]
