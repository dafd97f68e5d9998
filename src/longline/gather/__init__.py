"""Getting all that a page stands for: its parts, and the lists that only scripts or forms would show."""
