"""Any `sparktopics` command for spark-submit, as in `jobs/command.py rollback DIR`."""

from sparktopics.cli import main

if __name__ == "__main__":
    main()
