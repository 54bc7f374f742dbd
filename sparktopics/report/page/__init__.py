"""`report.html`: one file with its data, scripts and styles, which needs no network."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from sparktopics.report.page.content import DETAILS, Version, page_data

MOST_BYTES = 10_000_000
_SCRIPTS = ("vendor/echarts.min", "parts", "detail", "explore", "search", "lists", "run", "start")


def report_page(version: Version) -> bytes:
    """With as much detail as stays under MOST_BYTES."""

    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    script = "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    for data in page_data(version, DETAILS):
        # With no "<" in it, nothing in the data can end its element.
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
        page = Template(read("page.html")).substitute(style=read("page.css"), script=script, digest=digest, data=text)
        if len(encoded := page.encode(errors="replace")) < MOST_BYTES:
            break
    return encoded
