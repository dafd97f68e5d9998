"""Digesting: a pure function from bytes to what is stored and indexed."""

from dataclasses import dataclass, replace

from longline.extract import formats
from longline.extract.html import Page
from longline.extract.rules import apply_rule, read_fields, rule_for
from longline.model import Analysis, Document, Link, Response
from longline.settings.topic import TopicSettings
from longline.text.fold import as_written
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


def extract(response: Response, settings: TopicSettings, link_text: str = "") -> Page:
    """Raises UnreadableError, with the cause."""
    rule = rule_for(response.url, settings.rules)
    if rule and rule.encoding:
        # A label in the header outranks any in the page.
        kind = (response.header("content-type") or "").partition(";")[0]
        response = replace(
            response, headers=(("Content-Type", f"{kind}; charset={rule.encoding}"), *response.headers)
        )
    page = formats.read(response, rule, link_text)
    if rule and page.document.type != "html":
        return replace(
            page, document=apply_rule(page.document, rule, read_fields(rule, None, page.document.text))
        )
    return page


def digest(response: Response, settings: TopicSettings) -> Digest:
    return digest_page(extract(response, settings), response.url, settings)


def digest_page(page: Page, url: str, settings: TopicSettings) -> Digest:
    document = page.document
    analysis = analyse_document(document, settings)
    text = f"{document.title}\n\n{document.text[:MAX_ANALYSED_LENGTH]}"
    counts = dict(frequent_words(text, FREQUENT_WORDS, vocabulary_of(settings).dictionary))
    top_words = list(zip(as_written(list(counts), text), counts.values(), strict=True))
    outline = sketch(document, analysis["body"].tokens, url)
    return Digest(document, analysis, top_words, outline, page.links, page.forwards_to)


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
