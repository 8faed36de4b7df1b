from padmimic.cli import main

main()
