"""The topic model, on NumPy arrays and without Spark.

A *topic* is a distribution over terms, and each document is a *mixture* of topics. Docstrings use this notation:

- D, W, K: the numbers of documents, of terms in the vocabulary, and of topics.
- phi[w, k] = p(w | k): the topics.
- theta[d, k] = p(k | d): the mixtures.
- alpha[k]: the Dirichlet prior of a mixture. Small values hold a document to few topics.
- beta: the prior of a topic, as the mean pseudo-count that is added to each of its terms.

The model and its input:

- `vocabulary`: the terms that a model knows, and documents as counts of them.
- `model`: `Topics`, which holds phi and alpha, and infers mixtures.
- `priors`: an alpha and a beta that the user has chosen.
- `inference`: a batch of documents with their inferred topics, which every stage works from.
- `centroids`: topics as centroids in tf-idf space.

Training, which the `training` package drives:

- `initialisation`: the first topics, from a clustering of documents.
- `warm_start`: the first topics of a refit, from the former model.
- `interface`: what the EM loop and inference need from a kind of topic model.
- `plsa`, `lda`, `vb`, `gibbs`: the four kinds; the last two are LDA by variational EM and by Gibbs sampling.
- `algorithms`: those kinds, by the names that a user chooses them with.
- `em`: the sparse E-step and the M-step that several of them share.
- `rounds`: the documents and parameters that one round's E-step is given.
- `duplicates`: emptying duplicate and tiny topics.
- `metrics`: perplexity and coherence.

Describing topics:

- `labels`, `phrases`: a label and top terms for a topic, cluster or node, and the phrases that labels use.
- `label_filter`: removing from labels the words that may not be shown.
- `topic_map`: where topics lie on a plane.

From one version of a library to the next:

- `ids`: passing ids on to the topics, nodes and clusters that continue.
- `origins`: what each id first meant.
- `witnesses`: a few texts that have each term, which show when a term has left the corpus.

Numerical tools, which the stages use too:

- `kmeans`, `agglomerative`: clustering by Lloyd's algorithm, and by merging pairs.
- `matrices`: sums by group, Gram matrices and normalised rows.
"""
