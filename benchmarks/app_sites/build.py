"""Installs the sites' libraries from npm and builds their front ends into `dist`."""

import hashlib
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULES = HERE / "node_modules"
DIST = HERE / "dist"
SITES = ("port", "authority", "msa", "terminal", "customs")
ESBUILD_OPTIONS = (
    "--bundle",
    "--minify",
    "--format=esm",
    "--jsx=automatic",
    "--log-level=warning",
    "--alias:vue=vue/dist/vue.esm-bundler.js",
    '--define:process.env.NODE_ENV="production"',
    "--define:__VUE_OPTIONS_API__=true",
    "--define:__VUE_PROD_DEVTOOLS__=false",
    "--define:__VUE_PROD_HYDRATION_MISMATCH_DETAILS__=false",
)
LIBRARIES = {
    "msa": ("jquery/dist/jquery.min.js",),
    "terminal": (
        "jquery/dist/jquery.min.js",
        "datatables.net/js/dataTables.min.js",
        "datatables.net-dt/css/dataTables.dataTables.min.css",
    ),
}


def _install() -> None:
    """Runs `npm install` unless this `package.json` is installed already."""
    wanted, stamp = (HERE / "package.json").read_bytes(), MODULES / ".installed"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        subprocess.run(
            ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"], cwd=HERE, check=True
        )
        stamp.write_bytes(wanted)


def build() -> Path:
    """Returns the folder of built front ends, and builds them first if they are missing or stale."""
    sources = [
        HERE / "package.json",
        HERE / "build.py",
        *sorted(p for s in SITES for p in (HERE / s).iterdir()),
    ]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    stamp = DIST / ".built"
    if stamp.exists() and stamp.read_text() == digest:
        return DIST
    _install()
    shutil.rmtree(DIST, ignore_errors=True)
    for site in SITES:
        shutil.copytree(HERE / site, DIST / site, ignore=shutil.ignore_patterns("main.*"))
        assets = DIST / site / "assets"
        assets.mkdir()
        for entry in (HERE / site).glob("main.*"):
            command = [str(MODULES / ".bin/esbuild"), str(entry), f"--outdir={assets}", *ESBUILD_OPTIONS]
            subprocess.run(command, cwd=HERE, check=True)
        for library in LIBRARIES.get(site, ()):
            shutil.copy(MODULES / library, assets)
    shutil.copytree(MODULES / "layui/dist", DIST / "msa/assets/layui")
    stamp.write_text(digest)
    return DIST


if __name__ == "__main__":
    print(build())
