"""Clusters: a flat division of the documents into C groups.

- `stage`: the stage, which gives `cluster` and `typicality`, and the `clusters` table.
- `by_terms`: the standard method.
- `by_zones`: the published method, for `clustering.method = zones`.
- `count`: how many clusters `auto` chooses.
- `warm_start`: carrying the previous clusters over to refitted topics.
"""
