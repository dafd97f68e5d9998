"""Waiting on standard input without holding up the rest of the process."""

import os
import sys


def take_standard_input() -> int:
    """Return standard input under a descriptor of its own, and leave the null device in its place.

    Then no program that the process starts reads from it. And on Windows a library that looks at standard input
    as it loads, as numpy's does, would wait until another thread's read of it had ended.
    """
    taken = os.dup(sys.stdin.fileno())
    os.dup2(null := os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.close(null)
    return taken
