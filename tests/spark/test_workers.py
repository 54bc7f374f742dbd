"""Kernels in Spark's Python workers, which may have no home folder and may import the package from a zip."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import sparktopics
from sparktopics.kernels import compiling
from sparktopics.pipeline.startup import compile_kernels


def test_a_task_computes_on_one_thread(spark):
    def describe_threads(_):
        import numba.np.ufunc.parallel
        import pyarrow

        compile_kernels()
        return os.environ["OMP_NUM_THREADS"], pyarrow.cpu_count(), numba.np.ufunc.parallel._is_initialized

    ((openmp_threads, arrow_threads, has_numba_pool),) = (
        spark.sparkContext.parallelize([0], 1).map(describe_threads).collect()
    )
    assert openmp_threads == "1"
    assert arrow_threads == 1
    assert not has_numba_pool


def test_without_a_home_kernels_are_kept_in_the_executors_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", f"{os.devnull}/cache")
    assert compiling._cache_folder() is None
    monkeypatch.setenv("SPARK_LOCAL_DIRS", f"{tmp_path},/other")
    assert compiling._cache_folder().parent == tmp_path


def test_a_zip_of_the_package_compiles_its_kernels_with_no_home(tmp_path):
    package = Path(sparktopics.__file__).parent
    with zipfile.ZipFile(tmp_path / "shipped.zip", "w") as archive:
        for path in package.rglob("*.py"):
            archive.write(path, path.relative_to(package.parent))
    program = "from sparktopics.kernels import csr; print(csr.CSR.empty(1).row_sums(), csr.__file__)"
    environment = {"PYTHONPATH": "shipped.zip", "HOME": os.devnull}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True)
    assert printed.startswith("[0.] ")
    assert "shipped.zip" in printed
