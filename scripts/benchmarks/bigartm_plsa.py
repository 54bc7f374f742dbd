"""Trains PLSA with BigARTM, under BigARTM's own Python: bigartm_plsa.py TOPICS SEED CORES.

It reads the file `bags` in the current folder, and saves the seconds and the topics after N passes as `N.npz`.
"""

import sys
import time

import artm
import numpy as np

topics, seed, cores = map(int, sys.argv[1:])
batches = artm.BatchVectorizer(data_path="bags", data_format="vowpal_wabbit", target_folder="batches")
model = artm.ARTM(num_topics=topics, num_processors=cores, dictionary=batches.dictionary, seed=seed)
seconds = 0.0
passes_done = 0
for passes in (10, 20, 40, 60):
    began = time.perf_counter()
    model.fit_offline(batches, num_collection_passes=passes - passes_done)
    seconds += time.perf_counter() - began
    passes_done = passes
    phi = model.get_phi()
    terms = [int(name[-1] if isinstance(name, tuple) else name) for name in phi.index]
    np.savez(f"{passes:03d}", seconds=seconds, weights=phi.to_numpy()[np.argsort(terms)])
