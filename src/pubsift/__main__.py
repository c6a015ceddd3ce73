from pubsift.cli import main

main()
