from folioflow.cli.main import main

main()
