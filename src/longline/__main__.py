from longline.cli.app import main

main()
