"""Runs `sparktopics score` under spark-submit, with the command's own arguments."""

import sys

from sparktopics.cli import main

if __name__ == "__main__":
    main(["score", *sys.argv[1:]])
