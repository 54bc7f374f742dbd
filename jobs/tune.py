"""Runs `sparktopics tune` under spark-submit, with the command's own arguments."""

import sys

from sparktopics.cli import main

if __name__ == "__main__":
    main(["tune", *sys.argv[1:]])
