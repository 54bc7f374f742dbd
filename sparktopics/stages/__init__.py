"""Zoning, strays, clustering and the hierarchy: DataFrames in, DataFrames out, and no file access."""

from sparktopics.stages.frames import build_hierarchy, cluster_documents, find_strays, zone_topics

__all__ = ["build_hierarchy", "cluster_documents", "find_strays", "zone_topics"]
