"""Reading what a person typed. Nothing is a syntax error: what is not understood is text."""

import re
from dataclasses import dataclass, field

from longline.errors import QueryError
from longline.text.fold import fold
from longline.text.stopwords import STOP_WORDS
from longline.text.tokens import GAP, HAN, dictionary_words, is_han, prepare, segment, tokenise

MAX_QUERY_LENGTH = 4096

Run = tuple[str, ...]  # tokens that must stand in a row

_QUOTES = '"“”„「」『』'
_PART = re.compile(
    rf"(?P<minus>(?<!\S)-)?(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]?|(?P<bare>[^\s{_QUOTES}]+))"
)
# Han text, or a run of anything else that has no pause in it, as "gb/t1413" has none.
_PIECE = re.compile(rf"[{HAN}]+|[^{HAN},;:!?()。、]+")


@dataclass(slots=True)
class Query:
    words: list[Run] = field(default_factory=list)  # a full match holds them all
    phrases: list[Run] = field(default_factory=list)  # every match holds them all
    excluded: list[Run] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)  # what is scored: tokens and dictionary words
    sequence: Run = ()  # all wanted tokens, as typed

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.phrases or self.excluded or self.sites)


def parse(text: str) -> Query:
    if len(text) > MAX_QUERY_LENGTH:
        raise QueryError(f"a query may be {MAX_QUERY_LENGTH:,} characters long; this one has {len(text):,}")
    query = Query()
    words: list[str] = []
    for part in _PART.finditer(fold(text)):
        written = prepare(part["bare"] or part["quoted"])
        if not (run := _run(written)):
            continue
        if part["minus"]:
            query.excluded.append(run)
        elif part["bare"] and written.startswith("site:") and (site := written.removeprefix("site:")):
            query.sites.append(site)
        else:
            query.sequence += run
            if part["bare"]:
                words += _words(written)
            else:
                query.phrases.append(run)
                query.terms += _terms(written)
    meaningful = [word for word in words if word not in STOP_WORDS]
    for word in dict.fromkeys(meaningful if meaningful or query.phrases else words):
        query.words.append(_run(word))
        query.terms += _terms(word)
    query.terms = list(dict.fromkeys(query.terms))
    return query


def _run(prepared: str) -> Run:
    return tuple(" ".join(tokenise(prepared)).strip(f"{GAP} ").split())


def _words(prepared: str) -> list[str]:
    pieces = _PIECE.findall(prepared)
    return [word for piece in pieces for word in (segment(piece) if is_han(piece) else [piece]) if _run(word)]


def _terms(prepared: str) -> list[str]:
    return [token for token in tokenise(prepared) if token != GAP] + dictionary_words(prepared)
