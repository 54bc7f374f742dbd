"""A library on disk: its format, its versions, and how one is published. docs/library.md describes the files.

The format:

- `layout`: the names of files, tables and versions. `encoding`: JSON and Parquet as bytes.
- `manifest`: manifest.json as a typed record. `upgrade`: all that is known of older formats.
- `model_store`, `model_files`: the folder `model/`, and what is in it.

Versions:

- `commits`: the commit log. `versions`: which versions are published. `files`: checking that one is whole.
- `publishing`: writing and committing a new version. `recovery`: finishing what a dead writer began.
- `runs`: the record of each run. `curation`: people's labels. `maintenance`: `label` and `prune`.

Reading:

- `reading`: the `Library` object. `frames`, `similar`, `ldavis`: its tables in Spark, similar documents, pyLDAvis.
"""
