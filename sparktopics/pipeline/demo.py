"""The demo's corpus: the API documentation of NumPy, SciPy and PySpark, which are installed anyway."""

import importlib
import inspect
import re
from collections.abc import Iterator

import pyarrow as pa

#: By package, the modules whose public functions and classes are the documents.
_MODULES = {
    "numpy": "char fft linalg ma polynomial.chebyshev polynomial.hermite polynomial.legendre random",
    "scipy": "fft integrate interpolate linalg ndimage optimize signal sparse.linalg spatial.distance special stats",
    "pyspark": "ml.classification ml.clustering ml.feature ml.regression sql.functions",
}
#: The closing sections of a docstring, which are code and citations.
_TAIL = re.compile(r"^\s*(Examples|References|Methods)\n\s*---.*", re.DOTALL | re.MULTILINE)
#: reStructuredText: headings, directives, roles, and the lines that give a parameter's type.
_MARKUP = re.compile(r"^\s*[\w ]+\n\s*-{3,}$|^\s*\.\. \w+::.*$|:\w+:|^\s*[\w*, ]+ : .*$", re.MULTILINE)
_MIN_CHARACTERS = 200


def demo_corpus() -> pa.Table:
    """Return a row for each distinct docstring: `doc_id`, `text`, and `label`, which is the name of its module."""
    by_text: dict[str, tuple[str, str]] = {}
    for package, modules in _MODULES.items():
        for module in (f"{package}.{name}" for name in modules.split()):
            for name, text in _documented(module):
                by_text.setdefault(text, (f"{module}.{name}", module))
    ids, labels = zip(*by_text.values(), strict=True)
    return pa.table({"doc_id": ids, "text": list(by_text), "label": labels})


def _documented(module_name: str) -> Iterator[tuple[str, str]]:
    """The name and plain docstring of each public callable that has a long enough one."""
    module = importlib.import_module(module_name)
    for name in sorted(set(getattr(module, "__all__", vars(module))) & set(vars(module))):
        member = vars(module)[name]
        if callable(member) and not name.startswith("_"):
            text = _MARKUP.sub(" ", _TAIL.sub("", inspect.cleandoc(member.__doc__ or "")))
            if len(text) >= _MIN_CHARACTERS:
                yield name, text
