"""Topic models as `pyspark.ml` estimators, for use in a `Pipeline`.

A program for `pyspark.ml.clustering.LDA` runs with its import changed to this package. `LDA` and `PLSA` fit a column of
count vectors, and give an `LDAModel`. docs/migrating.md lists the differences from MLlib.
"""

from sparktopics.ml.estimators import LDA, PLSA
from sparktopics.ml.models import LDAModel

# MLlib has a class for each optimizer. Here every model is held by the driver, so one class has all the names.
LocalLDAModel = DistributedLDAModel = PLSAModel = LDAModel

__all__ = ["LDA", "PLSA", "DistributedLDAModel", "LDAModel", "LocalLDAModel", "PLSAModel"]
