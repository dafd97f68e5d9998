"""Adding many mixed files: the time, the cores in use, and the memory of all processes together.

    python -m benchmarks.many_files DATA [--files 10000]

The files are made from benchmarks.news_web's articles, in ten formats; one in a hundred is a real document.
"""

import argparse
import gzip
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import watch
from benchmarks.news_web import article, read_sentences
from tests.support import files

MAKERS = {
    "txt": lambda text, _: text.encode("gb18030"),
    "md": lambda text, _: text.encode(),
    "html": lambda _, markup: markup.encode(),
    "pdf": lambda text, _: files.pdf(
        *(re.findall(r"[A-Za-z ]{20,90}", text) or ["A page with few Latin words"])
    ),
    "odt": lambda text, _: files.odt(text),
    "ofd": lambda text, _: files.ofd(re.sub("&.*?;|[&<]", "", text[:300])),
    "xlsx": lambda text, _: files.workbook(
        Sheet=[[re.sub("[\0-\x1f]", "", line), len(line)] for line in text.split("。")]
    ),
    "epub": lambda text, _: files.epub(text),
    "txt.gz": lambda text, _: gzip.compress(text.encode()),
    "zip": lambda text, _: files.zipped({"note.txt": text}),
}


def write_files(folder, data, count):
    sentences = read_sentences(data)
    real = sorted(path for path in (data / "documents").iterdir() if path.suffix != ".jsonl")
    for number in range(count):
        path = folder / str(number % 50) / str(number)
        path.parent.mkdir(exist_ok=True)
        if number % 100 == 99:
            source = real[number // 100 % len(real)]
            shutil.copyfile(source, path.with_suffix(source.suffix))
        else:
            suffix, make = list(MAKERS.items())[number % len(MAKERS)]
            markup = re.sub("[\0-\x1f]", "", article(sentences, number))
            path.with_suffix(f".{suffix}").write_bytes(
                make(re.sub("<[^>]*>|&[^;]{0,6};?", " ", markup), markup)
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--files", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, TemporaryDirectory() as home:
        write_files(Path(folder), options.data, options.files)
        for name in ("first", "again"):
            seconds, cpu, peak, *_ = watch(
                [sys.executable, "-m", "longline", "add", "files", folder, "--home", home], True
            )
            print(
                f"{name}: {seconds:.0f} s, {cpu / seconds:.1f} of {psutil.cpu_count()} cores, peak {peak / 2**20:.0f} MB"
            )


if __name__ == "__main__":
    main()
