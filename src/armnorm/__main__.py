from armnorm.cli import main

main()
