"""What several stages are fitted from.

- `sample`: the fitting sample, and its documents as points in a space of topics.
- `reference`, `reference_fit`: the documents that any other is compared with, and how they are chosen.
- `background`: which topics are boilerplate or function words, not subjects.
- `coarse_clusters`: the division into a few broad groups that the clusters and the top of the tree both use.
"""
