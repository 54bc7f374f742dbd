"""The jobs behind the commands. They read, call the packages below, and write; the rules live in those packages.

`index`:

- `indexing` opens the run. On a library that exists, `nightly` compares the input with it and chooses a way.
- `updating` is an ordinary night, which places the new documents; `carrying` brings the model over.
- `rebuilding` reads every document: `preparing` makes the corpus, and `fitting` the topics and stages.
- Both end in `writing` (with `counts`), `reporting`, and `job`, which publishes.

The others: `scoring`, `evaluating`, `tuning` (with `evaluation_files`), `rollback`, `changes`, `single_stages` and
`demo`. They share `startup` for a session, `inputs` for documents and settings, and `preflight` for output folders.
"""
