"""What belongs to a topic: which addresses, which pages, and which links come first."""
