"""The inner loops, compiled by numba. They take bare arrays, and know nothing of Spark, languages or files.

Notation:
    D, W, K: The numbers of documents, terms and topics, which d, w and k index.
    token: One occurrence of a term in a document.
    bags: Bags of words: a sparse D x W matrix of n[d, w], the tokens of term w in document d.
    entry: A position in a sparse matrix's `indices` and `data`. In `bags` it is one distinct term of one document.
    phi[w, k]: p(w | k), a term's probability in a topic.
    alpha[k]: The Dirichlet prior on a document's topics.
    m[k]: A document's expected tokens in topic k.
    gamma[w, k]: p(k | d, w), the share of a token of term w that goes to topic k.

Modules:
    compiling: The `kernel` and `helper` decorators, and the cache of machine code.
    simd: Vectors of sixteen float32 values.
    csr: The sparse matrix that kernels take.
    rng: Hashes and repeatable random numbers.
    tokenize: Splitting UTF-8 text at spaces and punctuation.
    tables: A topic model laid out for the E-step.
    document: The E-step of `lda` and `plsa` for one document.
    estep: That E-step for a block of documents: statistics, inference and likelihood.
    vb: The variational E-step of `lda-vb`.
    gibbs: The collapsed Gibbs sampler of `lda-gibbs`.
    knn: Exact nearest neighbours.
    witnesses: The keys of a few documents that contain each term.

Before editing a kernel:
    - It is compiled with fastmath, so rewriting an expression in an equivalent way can change a result's last bits.
    - Bounds are not checked. Indices are cast to unsigned types to spare numba's test for a negative index.
    - `count += condition` takes the place of an `if` in hot loops where the CPU could not predict the branch.
    - Records of constants are named tuples here, because numba cannot read a dataclass.
"""
