"""The demo: an invented port-logistics web on loopback, and a topic that crawls it."""
