"""The hierarchy: a tree whose leaves are the topics, and each document's path through it.

- `stage`: the stage, which gives `path` and the `hierarchy` table.
- `tree`: the fitted tree, and how a document descends it.
- `levels`: how many nodes each level has.
- `grouping`: the standard method of grouping topics into nodes, afresh or from the previous tree.
- `bag_of_topics`: the published method, for `hierarchy.method = bag-of-topics`.
- `labels`: the nodes' labels and top terms.
"""
