"""Digesting: a pure function from bytes to what is stored and indexed."""

from dataclasses import dataclass

from longline.errors import UnsupportedFormatError
from longline.extract.html import Page, is_html, read_html
from longline.extract.plain import is_plain, read_plain
from longline.model import Analysis, Document, Link, Response
from longline.text.tokens import analyse, frequent_words
from longline.urls import hash63

TOP_WORDS = 30
MAX_ANALYSED_LENGTH = 5_000_000  # characters of one part of a document: some 2,000 printed pages


@dataclass(frozen=True, slots=True)
class Digest:
    document: Document
    analysis: Analysis
    top_words: list[tuple[str, int]]
    group: int  # equal for documents that say the same
    links: list[Link]
    forwards_to: str | None


def digest(response: Response) -> Digest:
    page = _read(response)
    document = page.document
    analysis = analyse_document(document)
    # With no text, nothing shows that two pages are the same.
    content = f"{document.date}\n{analysis['title'].tokens}\n{analysis['body'].tokens or response.url}"
    top_words = frequent_words(f"{document.title}\n\n{document.text[:MAX_ANALYSED_LENGTH]}", TOP_WORDS)
    return Digest(document, analysis, top_words, hash63(content.encode()), page.links, page.forwards_to)


def _read(response: Response) -> Page:
    if is_html(response):
        return read_html(response)
    if is_plain(response):
        return Page(read_plain(response), [])
    kind = (response.header("content-type") or "").partition(";")[0].strip()
    raise UnsupportedFormatError(f"it is neither a web page nor plain text ({kind or 'no type given'})")


def analyse_document(document: Document) -> Analysis:
    parts = {
        "title": document.title,
        "site_name": document.site_name,
        "keywords": "\t".join(document.keywords),
        "description": document.description,
        "headings": "\t".join(document.headings),
        "emphasis": "\t".join(document.emphasis),
        "body": document.text,
        "rest": "\t".join(filter(None, (document.author, document.source, document.rest))),
    }
    return {name: analyse(text[:MAX_ANALYSED_LENGTH]) for name, text in parts.items()}
