"""What tests do differently on Windows."""

import signal
import subprocess
import sys

import pytest

ON_WINDOWS = sys.platform == "win32"
# A console of its own, so that Ctrl-C can be pressed there.
OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
MAKES_PRIVATE = "icacls" if ON_WINDOWS else "chmod 600"
PRESS = """
import ctypes, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN), signal.signal(signal.SIGBREAK, signal.SIG_IGN)
system = ctypes.windll.kernel32
system.FreeConsole()
assert system.AttachConsole(int(sys.argv[1])) and system.GenerateConsoleCtrlEvent(int(sys.argv[2]), 0)
"""

only_on_windows = pytest.mark.skipif(not ON_WINDOWS, reason="run by `make test-windows`")


def not_on_windows(reason):
    return pytest.mark.skipif(ON_WINDOWS, reason=reason)


def press_ctrl_c(process):
    _send(process, "CTRL_C_EVENT" if ON_WINDOWS else "SIGINT")


def ask_to_end(process):
    """As a service manager does. Wine cannot send Ctrl-Break."""
    _send(process, "CTRL_C_EVENT" if ON_WINDOWS else "SIGTERM")


def _send(process, name):
    number = getattr(signal, name)
    if ON_WINDOWS:
        subprocess.run([sys.executable, "-S", "-c", PRESS, str(process.pid), str(int(number))], check=True)
    else:
        process.send_signal(number)


def open_to_others(path):
    if not ON_WINDOWS:
        return path.chmod(0o644)
    import win32security as security

    for_everyone = security.ConvertStringSecurityDescriptorToSecurityDescriptor("D:(A;;FA;;;WD)", 1)
    return security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, for_everyone)
