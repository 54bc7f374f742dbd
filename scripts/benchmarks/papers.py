"""The `papers` command: the experiments of the two papers in docs/papers.md, on stand-ins for their corpora."""

from pathlib import Path
from typing import Annotated

import pyarrow.parquet as pq
import typer

from benchmarks import paper_hierarchy, paper_zones
from sparktopics.pipeline.startup import session_for_command


def repeat_papers(
    abstracts: Annotated[Path, typer.Argument(help="Parquet with text, label and parent, in random order.")],
    distinct: Annotated[Path, typer.Argument(help="The same, for three unlike classes.")],
    alike: Annotated[Path, typer.Argument(help="The same, for three classes of one field.")],
    distinct_labels: str = "IT,汽车,健康",
    alike_labels: str = "comp.graphics,comp.sys.mac.hardware,comp.windows.x",
    output: Annotated[Path, typer.Option(help="A folder for the plots.")] = Path("papers"),
    parts: Annotated[str, typer.Option(help="Which experiments to run.")] = "levels,zones,strays",
) -> None:
    """Repeat the experiments of Tsyganova and Strijov, and of Liu, Wang, Feng, Zhang and Fang."""
    output.mkdir(parents=True, exist_ok=True)
    columns = ["text", "label", "parent"]
    sets = {
        "set 1": (pq.read_table(distinct, columns=columns).to_pandas(), distinct_labels.split(",")),
        "set 2": (pq.read_table(alike, columns=columns).to_pandas(), alike_labels.split(",")),
    }
    with session_for_command({"spark.sql.shuffle.partitions": "2"}) as spark:
        if "levels" in parts:
            head = next(pq.ParquetFile(abstracts).iter_batches(paper_hierarchy.DOCUMENTS, columns=columns))
            paper_hierarchy.compare_models(spark, head.to_pandas(), output)
        if "zones" in parts:
            paper_zones.compare_clusterings(spark, sets, output)
        if "strays" in parts:
            paper_zones.plant_strays(sets)
