"""The stages, which turn a topic model into what a library publishes. Each folder is one stage.

- `strays/` scores how far a document lies from the rest of the corpus (a stray is an outlier).
- `clusters/` divides the documents into flat groups.
- `hierarchy/` builds a tree over the topics, and gives each document a path through it.
- `zones/` sorts the topics into rare, ordinary and pervasive ones.

`interface.Stage` is what each of them implements, `registry.STAGES` lists them, and `model.Model` holds the fitted
ones. `shared/` has what several of them are fitted from. Nothing here uses Spark or opens a file.

The four public functions run one stage on a DataFrame. They need Spark, so they are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparktopics.pipeline.single_stages import build_hierarchy, cluster_documents, find_strays, zone_topics

__all__ = ["build_hierarchy", "cluster_documents", "find_strays", "zone_topics"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("sparktopics.pipeline.single_stages"), name)
