"""`pyspark.ml` estimators. A program for `pyspark.ml.clustering.LDA` runs with its import changed to this."""

from sparktopics.ml.estimators import LDA, PLSA
from sparktopics.ml.models import LDAModel

#: Every model is held by the driver, whichever optimizer was named.
LocalLDAModel = DistributedLDAModel = PLSAModel = LDAModel

__all__ = ["LDA", "PLSA", "DistributedLDAModel", "LDAModel", "LocalLDAModel", "PLSAModel"]
