"""Settings, the sources that they are read from, and the limits on input.

- `settings`: every setting, with its default and what is allowed.
- `sources`: reading settings from files, `--set` and keywords; merging and validating them.
- `limits`: the sizes past which input is refused.
- `languages`: the table of supported languages.
"""
