"""Runs `sparktopics evaluate` under spark-submit, with the command's own arguments."""

import sys

from sparktopics.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
