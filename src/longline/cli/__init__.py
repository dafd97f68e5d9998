"""The command line. It parses, calls the engine and renders; heavy imports wait until a command runs."""
