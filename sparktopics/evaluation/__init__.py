"""Judging a library against expert classes (`evaluate`), and comparing models and numbers of topics (`tune`).

- `groupings`: the ways in which a library divides its documents, each of which is judged.
- `agreement`: precision, recall, F and NMI of found groups against expert classes.
- `corpus_metrics`: perplexity and coherence over a whole corpus, on Spark.
- `comparison`: training and measuring each candidate of `tune`.
- `results`: the records that the two commands return.
"""
