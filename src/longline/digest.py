"""Digesting: a pure function from bytes to what is stored and indexed."""

from dataclasses import dataclass, replace

from longline.errors import UnsupportedFormatError
from longline.extract.html import Page, is_html, read_html
from longline.extract.plain import is_plain, read_plain
from longline.extract.rules import apply_rule, read_fields, rule_for
from longline.model import Analysis, Document, Link, Response
from longline.settings.rules import Rule
from longline.settings.topic import TopicSettings
from longline.text.likeness import Sketch, sketch
from longline.text.tokens import analyse, frequent_words
from longline.text.vocabulary import vocabulary_of

FREQUENT_WORDS = 100  # kept of each document, for its results' top terms and for completions
MAX_ANALYSED_LENGTH = 5_000_000  # characters of one part of a document: some 2,000 printed pages


@dataclass(frozen=True, slots=True)
class Digest:
    document: Document
    analysis: Analysis
    top_words: list[tuple[str, int]]
    sketch: Sketch
    links: list[Link]
    forwards_to: str | None


def digest(response: Response, settings: TopicSettings) -> Digest:
    page = _read(response, rule_for(response.url, settings.rules))
    document = page.document
    analysis = analyse_document(document, settings)
    text = f"{document.title}\n\n{document.text[:MAX_ANALYSED_LENGTH]}"
    top_words = frequent_words(text, FREQUENT_WORDS, vocabulary_of(settings).dictionary)
    outline = sketch(document, analysis["body"].tokens, response.url)
    return Digest(document, analysis, top_words, outline, page.links, page.forwards_to)


def _read(response: Response, rule: Rule | None) -> Page:
    if rule and rule.encoding:
        # A label in the header outranks any in the page.
        kind = (response.header("content-type") or "text/html").partition(";")[0]
        response = replace(
            response, headers=(("Content-Type", f"{kind}; charset={rule.encoding}"), *response.headers)
        )
    if is_html(response):
        return read_html(response, rule)
    if is_plain(response):
        document = read_plain(response)
        return Page(
            apply_rule(document, rule, read_fields(rule, None, document.text)) if rule else document, []
        )
    kind = (response.header("content-type") or "").partition(";")[0].strip()
    raise UnsupportedFormatError(f"it is neither a web page nor plain text ({kind or 'no type given'})")


def analyse_document(document: Document, settings: TopicSettings) -> Analysis:
    values = (str(value).removesuffix(".0") for value in document.fields.values())
    parts = {
        "title": document.title,
        "site_name": document.site_name,
        "keywords": "\t".join(document.keywords),
        "description": document.description,
        "headings": "\t".join(document.headings),
        "emphasis": "\t".join(document.emphasis),
        "body": document.text,
        "rest": "\t".join(filter(None, (document.author, document.source, *values, document.rest))),
    }
    own_words = vocabulary_of(settings).dictionary
    return {name: analyse(text[:MAX_ANALYSED_LENGTH], own_words) for name, text in parts.items()}
