"""Building report.html: one file with its data, scripts and styles, which needs no network.

`content` makes the data as JSON, with `changes` and `run` for the views of those names, and `limits` says how much of
it there may be. The scripts beside them draw it in the browser, inside page.html.
"""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from sparktopics.report.page.content import ReportInputs, page_data
from sparktopics.report.page.limits import PAGE

#: A page of this size is built again with less detail. Higher keeps the detail of larger models, but the file is
#: slower to open and harder to send.
MAX_PAGE_BYTES = 10_000_000
#: They share one scope, and run in this order.
_SCRIPTS = ("vendor/echarts.min", "parts", "detail", "explore", "search", "lists", "run", "start")


def report_page(version: ReportInputs) -> bytes:
    """Return the report of `version`, with the most detail that stays under `MAX_PAGE_BYTES`, or else the least."""
    template = Template(_read_asset("page.html"))
    style = _read_asset("page.css")
    script = "\n".join(_read_asset(f"{name}.js") for name in _SCRIPTS)
    # The page's content security policy lets only the script with this digest run.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    for data in page_data(version, PAGE.detail_levels):
        # With no "<" in it, nothing in the data can end its element.
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
        page = template.substitute(style=style, script=script, digest=digest, data=text).encode(errors="replace")
        if len(page) < MAX_PAGE_BYTES:
            break
    return page


def _read_asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
