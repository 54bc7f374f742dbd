"""Runs any `sparktopics` command under spark-submit, as in `spark-submit jobs/command.py rollback DIR`."""

from sparktopics.cli import main

if __name__ == "__main__":
    main()
