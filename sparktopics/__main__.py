"""Runs the command line, for `python -m sparktopics`."""

from sparktopics.cli import main

main()
