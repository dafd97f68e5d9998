"""Pages of made-up prose on a few subjects, the same on every run."""

import random

from tests.support.sites import page

KEYWORDS = ["port", "container", "vessel", "cargo"]
SUBJECTS = {
    "port": "quay crane berth pilot tug dredging stevedore gantry draught mooring bollard reefer manifest anchorage",
    "garden": "tulip compost hedge pruning seedling trellis lawn orchard greenhouse mulch blossom spade bulb weed",
    "music": "choir melody violin rehearsal chord tenor sonata rhythm trumpet concert lyric tempo piano ballad",
}
FILLER = (
    "morning people council plan report meeting winter road office week letter question visit price school"
)


def prose(subject, seed, keywords=0, words=130):
    draw = random.Random(f"{subject}{seed}")
    chosen = draw.choices(SUBJECTS[subject].split() + FILLER.split(), k=words) + draw.choices(
        KEYWORDS, k=keywords
    )
    draw.shuffle(chosen)
    return " ".join(chosen) + "."


def on_topic(seed, links=()):
    return page(f"Item {seed}", prose("port", seed, keywords=10), links)


def off_topic(seed, links=(), subject="garden"):
    return page(f"Item {seed}", prose(subject, seed), links)


def section(folder, count, make):
    return {f"/{folder}/{n}": make(f"{folder}{n}") for n in range(count)}
