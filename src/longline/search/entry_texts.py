"""The tokens that go into the index's text fields."""

from collections.abc import Iterable
from functools import lru_cache

from longline.index import fields
from longline.model import Analysed, Analysis, is_web_page
from longline.search.addresses import address_token
from longline.text.extras import Extras, pack_extras
from longline.text.fold import fold
from longline.text.han import han_pairs, is_han
from longline.text.pinyin import pinyin_of
from longline.text.tokens import GAP, POINTS


def scored_parts(analysis: Analysis, anchors: Analysed) -> dict[str, Analysed]:
    """Return the parts of a document that are scored, by index field."""
    parts = {name: anchors if name == "anchor" else analysis[name] for name in fields.SCORED}
    # People look a page up by what its tab or bookmark showed, site name and all.
    title, site = analysis["title"], analysis["site_name"]
    extras = (
        pack_extras(*Extras.join(map(Extras.unpack, (title.words, site.words))))
        if site.words
        else title.words
    )
    parts["title"] = Analysed(f"{title.tokens} {site.tokens}", extras)
    return parts


def scored_terms(part: Analysed, in_order: bool = False) -> str:
    """Return the terms by which a part is scored. With `in_order`, phrases can be found in them."""
    tokens = part.tokens
    for unscored in () if in_order else (GAP, *POINTS):
        tokens = tokens.replace(unscored, "")
    return f"{tokens} {Extras.unpack(part.words).words}"


def _apart(tokens: str) -> str:
    """Put a GAP before each token, so that it is part of no phrase."""
    return tokens and f" {tokens}".replace(" ", f" {GAP} ")


def matched_texts(parts: Iterable[Analysed]) -> dict[str, str]:
    """Return the fields that decide whether a query's words match, for texts that no phrase may join."""
    parts = [part for part in parts if part.tokens]
    text = f" {GAP} ".join([part.tokens for part in parts])
    _, compounds, forms = Extras.join([Extras.unpack(part.words) for part in parts if part.words])
    return {fields.TEXT: text + _apart(compounds), fields.PAIRS: f"{han_pairs(text)} {forms}"}


def document_texts(
    analysis: Analysis, anchors: Analysed, top_words: Iterable[str], url: str = "", counts_body: bool = True
) -> dict[str, str]:
    """Return the fields by which a document is matched and scored, and its words for completions.

    Unless the index `counts_body`, the body's own field has only its dictionary words, which halves the work.
    """
    parts = scored_parts(analysis, anchors)
    matched = matched_texts(parts.values())
    if not counts_body:
        parts["body"] = parts["body"]._replace(tokens="")
    scored = {name: scored_terms(part, name == "title") if any(part) else "" for name, part in parts.items()}
    # In their own parts, compounds would make a text with many hyphens count as longer than it is.
    scored["rest"] += "".join(f" {Extras.unpack(parts[name].words).compounds}" for name in ("title", "body"))
    if is_web_page(url):
        matched[fields.PAIRS] += f" {address_token(url)}"
    return {
        **matched,
        fields.LEXICON: " ".join(map(_in_lexicon, top_words)),
        **scored,
    }


@lru_cache(maxsize=100_000)
def _in_lexicon(word: str) -> str:
    """Return a word's tokens in the lexicon: its spelling and, for Chinese, its pinyin."""
    spelled = word if (folded := fold(word)) == word else f"{folded}={word}"
    return " ".join([spelled, *(f"{sound}={word}" for sound in (pinyin_of(word) if is_han(word) else ()))])
