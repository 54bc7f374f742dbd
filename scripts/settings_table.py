"""Writes the table of settings in docs/settings.md from their definitions; scripts/manual runs it."""

import re
from pathlib import Path

from sparktopics.config.settings import descriptions, format_default

PAGE = Path(__file__).parents[1] / "docs/settings.md"
#: From the marker to the next heading.
_TABLE = re.compile(r"(?<=<!-- scripts/manual writes this table -->\n).*?(?=\n## )", re.DOTALL)


def with_current_table(page: str) -> str:
    """Return the text of `page` with its table of settings written afresh."""
    rows = "".join(_row(name, description) for name, description in descriptions().items())
    table = f"\n| setting | default | meaning |\n|---|---|---|\n{rows}"
    return _TABLE.sub(lambda _: table, page, count=1)  # a function, so that backslashes stay as they are


def _row(name: str, description: str) -> str:
    default = format_default(name)
    meaning = description.replace("<", r"\<")
    return f"| `{name}` | {default and f'`{default}`'} | {meaning} |\n"


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text()))
