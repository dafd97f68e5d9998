"""A worker process, which reads pickled calls from standard input and writes back what they return."""

import gc
import os
import pickle
import signal
import struct
import sys
from contextlib import suppress
from typing import Any, BinaryIO

from longline.messages import about
from longline.runner.standard_input import take_standard_input
from longline.runner.tuning import tune_process

MAX_MEMORY = 6 * 2**30
PIPE_BYTES = 2**19
FRAME = struct.Struct("<Q")


def frame(value: object) -> bytes:
    """Pickle a value, with its length in front."""
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return FRAME.pack(len(data)) + data


def serve(calls: BinaryIO, answers: BinaryIO) -> None:
    """Answer each call with (True, value) or (False, message), until the parent closes the pipe."""
    context: Any = None
    is_frozen = False
    while len(header := calls.read(FRAME.size)) == FRAME.size:
        spec, function, arguments = pickle.loads(calls.read(*FRAME.unpack(header)))
        try:
            if spec is not None:
                if not is_frozen:
                    gc.freeze()  # the libraries, which collections then need not scan
                context, is_frozen = None, True
                context = spec.build()
            answer = frame((True, function(context, *arguments)))
        except Exception as error:
            answer = frame((False, about(type(error).__name__, error)))
        answers.write(answer)
        answers.flush()


def _widen(*pipes: BinaryIO) -> None:
    """Enlarge the pipes if the system has room, so that the next pages can wait in them whole."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            for pipe in pipes:
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _cap_memory() -> None:
    """Limit this process's memory, so that a parser that asks for all of it costs only this worker."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower cap is set already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def main() -> None:
    """Set up the process, and serve the parent's calls."""
    # The pipes are set aside, so that no library's print garbles an answer, and no program that a plugin
    # starts reads a call.
    calls, answers = os.fdopen(take_standard_input(), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if sys.platform == "win32":  # Ctrl-Break reaches every process of a console; the parent stops this one
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    _cap_memory()
    _widen(calls, answers)
    tune_process()
    try:
        serve(calls, answers)
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        os._exit(0)  # the parent was killed


if __name__ == "__main__":
    main()
