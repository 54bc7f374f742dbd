"""`sparktopics tune` for spark-submit, with the same arguments."""

import sys

from sparktopics.cli import main

if __name__ == "__main__":
    main(["tune", *sys.argv[1:]])
