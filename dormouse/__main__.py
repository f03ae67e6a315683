from dormouse.cli import main

main()
