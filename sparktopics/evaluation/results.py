"""The records that `evaluate` and `tune` return. docs/evaluation.md defines their measures."""

from typing import Any, NamedTuple

import numpy as np

from sparktopics.evaluation.agreement import Contingency

#: The criteria that `tune` compares by, and whether more is better (1) or less is (-1).
CRITERIA = {"perplexity": -1, "coherence": 1, "stability": 1, "f": 1}


class Evaluation(NamedTuple):
    """How a library's topics, clusters and levels agree with expert classes.

    Attributes:
        version: The version of the library that was judged.
        documents: The numbers of documents in the truth that were `indexed`, `unseen` and `not_in_library`.
        rows: The measures of each `grouping`, `against` each column of classes.
        tables: The contingency table of each row.
    """

    version: str
    documents: dict[str, int]
    rows: list[dict[str, Any]]
    tables: list[Contingency]

    def as_json(self) -> dict[str, Any]:
        """Return the content of `evaluation.json`.

        Returns:
            `version`, `documents` and `measures`. The last are the rows, each with its table's non-empty `cells` as
            lists of class, group and count.
        """
        measures = [row | {"cells": _cells(table)} for row, table in zip(self.rows, self.tables, strict=True)]
        return {"version": self.version, "documents": self.documents, "measures": measures}


def _cells(table: Contingency) -> list[list[Any]]:
    return [
        [table.classes[row], table.groups[column], int(table.counts[row, column])]
        for row, column in np.argwhere(table.counts)
    ]


class Tuning(NamedTuple):
    """A comparison of models and numbers of topics.

    Attributes:
        rows: One for each `model` and number of `topics`, with `seconds` and the `CRITERIA` as means over the seeds.
            A criterion that could not be measured is None.
    """

    rows: list[dict[str, Any]]

    @property
    def criteria(self) -> list[str]:
        """The names of the criteria that could be measured in every row."""
        return [name for name in CRITERIA if all(row[name] is not None for row in self.rows)]

    def best(self, *criteria: str) -> dict[str, Any]:
        """Find the best row by one or more criteria.

        Args:
            *criteria: Names from the property `criteria`. Each is scaled from 0 in its worst row to 1 in its best.

        Returns:
            The row with the highest sum. Ties go to fewer topics.
        """
        values = np.array([[CRITERIA[name] * row[name] for name in criteria] for row in self.rows])
        scores = ((values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-9)).sum(1)
        best_index = max(range(len(self.rows)), key=lambda index: (scores[index], -self.rows[index]["topics"]))
        return self.rows[best_index]

    def edge(self, row: dict[str, Any]) -> str | None:
        """Say whether a row is at an end of the numbers of topics that were tried, so that a better may lie beyond.

        Args:
            row: One of `rows`.

        Returns:
            `lowest` (unless that is one topic), `highest`, `only` if just one number was tried, or else None.
        """
        tried = {each["topics"] for each in self.rows}
        if len(tried) == 1:
            return "only"
        if row["topics"] == min(tried) and row["topics"] > 1:
            return "lowest"
        if row["topics"] == max(tried):
            return "highest"
        return None

    @property
    def recommendation(self) -> dict[str, Any]:
        """The `model`, `topics` and `edge` of the best row, and the criteria that it was chosen `by`.

        F decides alone where there were labels. Otherwise the other criteria count alike.
        """
        criteria = ["f"] if "f" in self.criteria else self.criteria
        return self._summary(self.best(*criteria)) | {"by": criteria}

    def as_json(self) -> dict[str, Any]:
        """Return the content of `tuning.json`: the `runs`, the `best` by each criterion, and the `recommendation`."""
        best = {name: self._summary(self.best(name)) for name in self.criteria}
        return {"runs": self.rows, "best": best, "recommendation": self.recommendation}

    def _summary(self, row: dict[str, Any]) -> dict[str, Any]:
        return {"model": row["model"], "topics": row["topics"], "edge": self.edge(row)}
