"""The commands of scripts/benchmark, which give the figures in docs/benchmarks.md and docs/papers.md."""
