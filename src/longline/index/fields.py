"""What the index holds of a document. Every backend gets the same space-joined tokens."""

from dataclasses import dataclass

from longline.model import Analysed, Analysis
from longline.text.tokens import GAP, han_pairs

# Matching looks at one field for the whole document; only scoring tells its parts apart.
TEXT = "text"  # every token, with positions
PAIRS = "pairs"  # neighbouring Han characters, without: they spare most queries the positions
SCORED = ("title", "keywords", "description", "headings", "anchor", "body", "rest")
WITH_POSITIONS = (TEXT, "title")
SITE = "site"


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    texts: dict[str, str]
    labels: dict[str, list[str]]  # matched and counted whole


def make_entry(page: int, host: str, analysis: Analysis, anchors: Analysed) -> Entry:
    parts = {name: anchors if name == "anchor" else analysis[name] for name in SCORED}
    # People look a page up by what its tab or bookmark showed, site name and all.
    parts["title"] = Analysed(*map(" ".join, zip(analysis["title"], analysis["site_name"], strict=True)))
    text = f" {GAP} ".join(part.tokens for part in parts.values() if part.tokens)
    texts = {name: _scored(part, keep_gaps=name in WITH_POSITIONS) for name, part in parts.items()}
    return Entry(page, {TEXT: text, PAIRS: " ".join(han_pairs(text)), **texts}, {SITE: [host]})


def _scored(part: Analysed, keep_gaps: bool) -> str:
    return f"{part.tokens if keep_gaps else part.tokens.replace(GAP, '')} {part.words}"
