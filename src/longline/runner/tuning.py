"""Process-wide tuning for Longline's own processes. A program that imports Longline keeps its own."""

import atexit
import gc
import os
import sys
from contextlib import suppress

GC_THRESHOLD = 20_000  # objects; at the usual 700, a tenth of the time goes on looking for garbage
OPEN_FILES = 8192  # a broad crawl holds two connections to each of 256 hosts; macOS starts at 256 in all
ARENAS = 2  # of glibc's allocator. By default each thread has one, which keeps the most that it ever needed.

_M_ARENA_MAX = -8


def tune_process() -> None:
    """Tune garbage collection, NumPy's threads, the limit on open files and the memory allocator for this process."""
    gc.set_threshold(GC_THRESHOLD)
    # Its idle threads spin, and the workers need the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or Python ends by scanning every module for garbage
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, OPEN_FILES), hard))
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # musl has no such call
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, ARENAS)
