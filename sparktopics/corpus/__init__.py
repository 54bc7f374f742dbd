"""From the user's input to a vocabulary and cached sparse blocks, in the order in which the data flows.

- `export`: finding the files that the input's names stand for.
- `export_folders`: recognising tables, streams and unfinished writes around those files.
- `files`: reading the columns in use from Parquet files.
- `columns`: picking the id, the content and the labels out of a DataFrame.
- `expert_labels`: reading a column of labels, and listing its classes.
- `partitioning`: checking ids, defining sample keys, and dealing documents into partitions.
- `tokenising`: turning batches of documents into blocks of tokens.
- `vocabulary`: choosing the terms.
- `blocks`: the corpus as cached sparse blocks.
- `features`: reading `pyspark.ml` vectors as sparse rows.
- `vectors`: making a corpus of such vectors.
- `summing`: summing arrays over partitions, exactly.
- `token_sums`: summing a statistic over the blocks of tokens.
- `stateful`: a corpus whose documents keep a state from one training round to the next.
- `witnesses`: finding, for each term, a few texts that have it.
- `fitting_sample`: the sample of documents that the stages are fitted on.
- `placing`: applying a model to every document.
"""
