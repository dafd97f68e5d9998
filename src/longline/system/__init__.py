"""What differs between operating systems: files in use, who may open a file, names and error numbers."""
