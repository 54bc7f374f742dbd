"""What `evaluate` and `tune` return."""

from typing import Any, NamedTuple

import numpy as np

from sparktopics.evaluation.agreement import Contingency

#: What `tune` compares by, and whether more is better (1) or less (-1).
CRITERIA = {"perplexity": -1, "coherence": 1, "stability": 1, "f": 1}


class Evaluation(NamedTuple):
    version: str
    documents: dict[str, int]
    rows: list[dict[str, Any]]  # the measures of each grouping against each column of classes
    tables: list[Contingency]  # one for each row

    def as_json(self) -> dict[str, Any]:
        def cells(table: Contingency) -> list[list[Any]]:
            places = zip(*np.nonzero(table.counts), strict=True)
            return [
                [table.classes[row], table.groups[column], int(table.counts[row, column])] for row, column in places
            ]

        measures = [row | {"cells": cells(table)} for row, table in zip(self.rows, self.tables, strict=True)]
        return {"version": self.version, "documents": self.documents, "measures": measures}


class Tuning(NamedTuple):
    rows: list[dict[str, Any]]  # model, topics, the criteria as means over the seeds, and seconds

    @property
    def criteria(self) -> list[str]:
        """Those that could be measured."""
        return [name for name in CRITERIA if all(row[name] is not None for row in self.rows)]

    def best(self, *criteria: str) -> dict[str, Any]:
        """Each criterion is scaled from its worst row to its best, and they are added. Ties go to fewer topics."""
        values = np.array([[CRITERIA[name] * row[name] for name in criteria] for row in self.rows])
        merits = ((values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-9)).sum(1)
        return min(zip(merits, self.rows, strict=True), key=lambda pair: (-pair[0], pair[1]["topics"]))[1]

    def edge(self, row: dict[str, Any]) -> str | None:
        counts = sorted({each["topics"] for each in self.rows})
        if len(counts) == 1:
            return "only"
        return "lowest" if row["topics"] == counts[0] > 1 else "highest" if row["topics"] == counts[-1] else None

    @property
    def recommendation(self) -> dict[str, Any]:
        by = ["f"] if "f" in self.criteria else self.criteria
        return self._choice(self.best(*by)) | {"by": by}

    def as_json(self) -> dict[str, Any]:
        best = {name: self._choice(self.best(name)) for name in self.criteria}
        return {"runs": self.rows, "best": best, "recommendation": self.recommendation}

    def _choice(self, row: dict[str, Any]) -> dict[str, Any]:
        return {"model": row["model"], "topics": row["topics"], "edge": self.edge(row)}
