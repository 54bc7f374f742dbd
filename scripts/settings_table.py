"""The manual's table of settings, from their definitions."""

import re
from pathlib import Path

from sparktopics.config.settings import default_of, descriptions

PAGE = Path(__file__).parents[1] / "docs/settings.md"


def with_current_table(page: str) -> str:
    def row(name: str, description: str) -> str:
        default, meaning = default_of(name), description.replace("<", r"\<")
        return f"| `{name}` | {default and f'`{default}`'} | {meaning} |\n"

    table = "| setting | default | meaning |\n|---|---|---|\n" + "".join(
        map(row, *zip(*descriptions().items(), strict=True))
    )
    return re.sub(
        r"(?s)(?<=<!-- scripts/manual writes this table -->\n).*?(?=\n## )", lambda _: f"\n{table}", page, count=1
    )


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text()))
