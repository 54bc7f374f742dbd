"""Training a topic model on a corpus, by distributed expectation-maximisation (EM).

Start at `trainer.train`, which puts the phases of a training together, and at `em_loop`, which runs their rounds. The
loop calls a topic model (`topics.interface`), a schedule (`phases`), a pass over the documents (`passes`), a monitor
(`monitor`) and a checkpointer (`checkpointer`).
"""
