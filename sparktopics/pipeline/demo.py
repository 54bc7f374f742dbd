"""The demo's corpus: the API documentation of NumPy, SciPy and PySpark, which are installed anyway."""

import importlib
import inspect
import re
from collections.abc import Iterator

import pyarrow as pa

_MODULES = {
    "numpy": "char fft linalg ma polynomial.chebyshev polynomial.hermite polynomial.legendre random",
    "scipy": "fft integrate interpolate linalg ndimage optimize signal sparse.linalg spatial.distance special stats",
    "pyspark": "ml.classification ml.clustering ml.feature ml.regression sql.functions",
}
_TAIL = re.compile(r"^\s*(Examples|References|Methods)\n\s*---.*", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"^\s*[\w ]+\n\s*-{3,}$|^\s*\.\. \w+::.*$|:\w+:|^\s*[\w*, ]+ : .*$", re.MULTILINE)
_LEAST_CHARACTERS = 200


def demo_corpus() -> pa.Table:
    """`doc_id`, `text`, and `label`, which is the module's name."""
    by_text: dict[str, tuple[str, str]] = {}
    for package, modules in _MODULES.items():
        for module in (f"{package}.{name}" for name in modules.split()):
            for name, text in _documented(module):
                by_text.setdefault(text, (f"{module}.{name}", module))
    ids, labels = zip(*by_text.values(), strict=True)
    return pa.table({"doc_id": ids, "text": list(by_text), "label": labels})


def _documented(module_name: str) -> Iterator[tuple[str, str]]:
    module = importlib.import_module(module_name)
    for name in sorted(set(getattr(module, "__all__", vars(module))) & set(vars(module))):
        member = vars(module)[name]
        if callable(member) and not name.startswith("_"):
            text = _MARKUP.sub(" ", _TAIL.sub("", inspect.cleandoc(member.__doc__ or "")))
            if len(text) >= _LEAST_CHARACTERS:
                yield name, text
