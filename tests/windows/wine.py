"""Python for Windows under Wine, with this folder's source. It is set up in .windows/ when first needed.

python -m tests.windows.wine ARGUMENTS OF PYTHON
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / ".windows"
PYTHON = FOLDER / "python"
PACKAGES = PYTHON / "Lib/site-packages"
PREFIX = FOLDER / "prefix"
VERSION = "3.11"  # 3.12 crashes in Wine 8's WMI
FOR_TESTS = [
    "aiosmtpd",
    "httpx",
    "huggingface-hub",
    "hypothesis",
    "openpyxl",
    "pytest",
    "pytest-timeout",
    "pytest-xdist",
]
FOR_TESTS += ["python-docx", "trustme"]
# pip reads conditions such as sys_platform == "win32" for the system that it runs on.
ONLY_ON_WINDOWS = ["colorama", "pywin32", "tzdata"]
# These would steer Python for Windows too, as by putting OpenSSL in place of the system's trust.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("SSL_CERT_", "PYTHON"))
} | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Fetch no Mono or Gecko, open no debugger, add no menus, and take Microsoft's C library, which numpy needs.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
}


def run(*command, **options):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    subprocess.run(command, **{"check": True, "env": ENVIRONMENT, "cwd": ROOT, **quiet, **options})


def install_programs():
    if not shutil.which("micromamba"):
        sys.exit("Python for Windows is installed with micromamba, which is not on PATH.")
    if not all(map(shutil.which, ("wine", "wineserver", "ld"))):
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit("Install Wine and binutils first. On Debian: apt-get install wine wine64 binutils")
        print("Installing Wine", flush=True)
        run("apt-get", "update", "-qq")
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "wine", "wine64", "binutils"]
        run(*install, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def install_python():
    print("Installing Python for Windows, and Longline's requirements", flush=True)
    source = ["--platform", "win-64", "-c", "conda-forge"]
    run("micromamba", "create", "-y", "-q", "-p", PYTHON, *source, f"python={VERSION}", env=os.environ)
    for for_linux in ("lib", "bin"):  # Wine would take lib for Lib
        shutil.rmtree(PYTHON / for_linux, ignore_errors=True)
    target = ["--target", PACKAGES, "--upgrade", "--platform", "win_amd64", "--python-version", VERSION]
    wanted = ["--only-binary", ":all:", "-c", "constraints.txt", ".[all]", *FOR_TESTS, *ONLY_ON_WINDOWS]
    run(sys.executable, "-m", "pip", "install", "-q", "--no-compile", *target, *wanted, env=os.environ)
    shutil.rmtree(PACKAGES / "longline")
    (PACKAGES / "longline.pth").write_text(os.path.relpath(ROOT / "src", PACKAGES))


def make_prefix():
    print("Setting Wine up", flush=True)
    run("wine", "winecfg", "-v", "win10", stderr=subprocess.DEVNULL)
    # Wheels written in Rust take random numbers from a library that came with Wine 8.14.
    if not (library := PREFIX / "drive_c/windows/system32/bcryptprimitives.dll").exists():
        exports = FOLDER / "bcryptprimitives.def"
        exports.write_text(f"LIBRARY {library.name}\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports)
    (share := PREFIX / "dosdevices/unc/localhost/c$").parent.mkdir(parents=True)
    share.symlink_to("../../../drive_c")
    run("wineserver", "--wait")


def set_up():
    install_programs()
    inputs = b"".join(path.read_bytes() for path in (ROOT / "pyproject.toml", ROOT / "constraints.txt"))
    if not (done := FOLDER / hashlib.sha256(inputs).hexdigest()).exists():
        shutil.rmtree(FOLDER, ignore_errors=True)
        FOLDER.mkdir()
        install_python()
        make_prefix()
        done.touch()


def main(arguments):
    set_up()
    # Through a pipe, since Wine would redraw a terminal in its own way.
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    run("wine", "wineboot", stderr=subprocess.DEVNULL)  # or its services would hold that pipe open
    try:
        with subprocess.Popen(
            ["wine", PYTHON / "python.exe", *arguments], env=ENVIRONMENT, **pipes
        ) as python:
            while output := python.stdout.read1():
                sys.stdout.buffer.write(output.replace(b"\r", b""))
                sys.stdout.flush()
        return python.returncode
    finally:
        run("wineserver", "--kill", check=False)  # only what runs in this prefix


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
