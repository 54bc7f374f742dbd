import re
from pathlib import Path

MANUAL = Path(__file__).parent.parent / "docs"


def test_the_python_page_runs(spark, themed_file, tmp_path, monkeypatch):
    # The JVM keeps its own working folder, so this also shows that relative paths are Python's.
    monkeypatch.chdir(tmp_path)
    frame = spark.read.parquet(str(themed_file))
    names = {"spark": spark, "frame": frame, "new_frame": frame.limit(3)}
    for example in re.findall(r"```python\n(.*?)```", (MANUAL / "python.md").read_text(), re.DOTALL):
        exec(example, names)
    assert [names[name].count() for name in ("placed", "clusters", "hierarchy", "zoned")] == [3, 3, 106, 100]
