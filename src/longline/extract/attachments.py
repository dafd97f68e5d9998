"""What a crawled file takes from the page that links to it: its parent, its date, and a title that fits."""

import re
from dataclasses import replace
from datetime import date

from longline.extract.names import is_meaningful, names_a_file, without_suffix
from longline.extract.parsed_page import ParsedPage
from longline.model import MAIL_TYPES, Document, Parent
from longline.text.fold import fold
from longline.text.han import has_han

SAMPLE_LENGTH = 20_000  # characters of a file in which its title is looked for
MAX_NAMES = 100  # of a page's attachments that are stored with it
MIN_SHARED = 0.5  # of a title's words: with fewer in the file or its link, it was left over from another file

_WORDS = re.compile(r"[a-z]{3,}|(?=([^\W\da-z_]{2}))")
_LABEL = re.compile(
    r"^\W*(?:附件|附表|attachment|annex)\s*[\d一二三四五六七八九十]*\s*[:：.、\s-]\s*|\s*[(（\[][\w., ]*\d\s*[km]b?[)）\]]$",
    re.IGNORECASE,
)


def attachment_names(parsed: ParsedPage) -> list[str]:
    """Return what a page calls each file that its text links to, or the file's own name where that says nothing."""
    names = []
    for anchor in parsed.layout.anchors:
        if anchor.block in parsed.body and (names_a_file(anchor.href) or names_a_file(anchor.text)):
            label = without_suffix(_LABEL.sub("", " ".join(anchor.text.split())))
            names.append(label if is_meaningful(label) else anchor.href.rpartition("/")[2])
    return list(dict.fromkeys(names))[:MAX_NAMES]


def as_attachment(
    document: Document, link_text: str, parent: Parent | None, listed_day: int | None, is_mailed: bool = False
) -> Document:
    """Return a file's document with what its notice, or the list that it stands in, says of it.

    A file's own date is that of the day on which someone first saved it, often as another document.
    """
    if is_mailed or document.type in MAIL_TYPES:
        # A mail's own date is sure, and the files in it are often much older than it is.
        return replace(
            document, parent=parent and parent.url, date=document.date or (parent and parent.date) or None
        )
    listed = date.fromordinal(listed_day).isoformat() if listed_day and document.date else None
    document = replace(
        document, parent=parent and parent.url, date=(parent and parent.date) or listed or document.date
    )
    label, name = (
        without_suffix(_LABEL.sub("", link_text)),
        without_suffix(_LABEL.sub("", document.file_name)),
    )
    has_own = not any(each.startswith(document.title) for each in (link_text, document.file_name))
    said = [label, name, parent.title if parent else "", document.text[:SAMPLE_LENGTH]]
    if has_own and is_meaningful(document.title) and _is_borne_out(document.title, "\n".join(said)):
        return document
    # Under a Chinese notice, a name in Latin letters is pinyin or a code.
    is_spelled_out = has_han(name) or not (parent and has_han(parent.title))
    candidates = [
        label,
        name * is_spelled_out,
        parent.title if parent and (parent.date or not has_own) else "",
    ]
    if not (title := next(filter(is_meaningful, candidates), None)):
        return document
    rest = "\n\n".join(filter(None, (document.title * has_own, document.rest)))
    return replace(document, title=title, site_name=document.file_name.removeprefix(title), rest=rest)


def _is_borne_out(title: str, evidence: str) -> bool:
    words = {found[1] or found[0] for found in _WORDS.finditer(fold(title))}
    folded = "".join(fold(evidence).split())
    return sum(word in folded for word in words) >= MIN_SHARED * len(words)
