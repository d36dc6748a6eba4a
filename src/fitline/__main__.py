from fitline.cli import main

main()
