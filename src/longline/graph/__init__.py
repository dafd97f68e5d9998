"""What the links between pages say about them."""
