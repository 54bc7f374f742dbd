"""Keeping a library current, night after night. `pipeline.nightly` calls these in turn; docs/nightly.md has the rules.

- `diff`, `id_types`: how tonight's input differs from the published documents.
- `gate`, `collapse`: the quality gate, which holds back a night that would do damage.
- `drift`, `new_strays`, `drift_files`: how far the corpus has moved since the topics were trained.
- `plan`: how much work the night needs.
- `alignment`: passing the ids of topics, nodes and clusters on to a model that was fitted again.
- `erasure`: taking what was particular to deleted texts out of the model.
- `feed`, `feed_history`: the change feed between two versions, and over several.
"""
