"""Everything that is shown to people. These modules return text or bytes, or print; they write no files.

- `page/` builds a version's report.html. `examples` chooses the documents that it shows, and `relevance` the terms.
- `terminal` shows a library, `evaluation` the result of `evaluate` or `tune`, and `live` a run's progress.
- `plots` draws the figures of `evaluate` and `tune`.
"""
