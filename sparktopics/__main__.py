from sparktopics.cli import main

main()
