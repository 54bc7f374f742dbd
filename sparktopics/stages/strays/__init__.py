"""Strays: outliers, the documents that do not belong in the corpus.

- `stage`: the stage, which gives the four stray columns.
- `score`: how `stray_score` is computed, and how its scale is fitted.
- `by_zones`: the published rule, for `strays.method = zones`.
- `reasons`: `stray_reason` and `unexplained_terms`.
"""
