"""The pure steps from a response's bytes to what is stored and indexed: extraction, then text analysis."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from longline.errors import UnreadableError, UnsupportedFormatError
from longline.extract.attachments import as_attachment
from longline.extract.metadata import forbids_indexing
from longline.extract.parts import merged
from longline.extract.rules import rule_for
from longline.messages import Message
from longline.model import Analysed, Analysis, Document, FileSource, Page, Response
from longline.plugins.manager import plugins_of
from longline.settings.topic import TopicSettings
from longline.structure import FlatText, Mark
from longline.structure.editing import realigned, split_marks
from longline.text.definitions import defined_names
from longline.text.duplicates import Sketch, sketch
from longline.text.extras import Extras, pack_extras
from longline.text.fold import display_spellings, fold
from longline.text.han import remove_han_spacing
from longline.text.passages import LONG_TEXT, Passage, PassageSpan, cuts, places_in, with_openings
from longline.text.segmentation import TopicDictionary
from longline.text.tokens import GAP, Scan, analyse, prepare
from longline.text.vocabulary import vocabulary_of
from longline.text.word_counts import WordCounts

FREQUENT_WORDS = 100  # stored for each document, for top terms in results and for completions
SPELLING_SAMPLE = 1_000_000  # characters in which the spelling of those words is looked up

_MAX_LABEL_LENGTHS = {"title": 300, "site_name": 300, "author": 200, "source": 200, "description": 1000}


@dataclass(frozen=True, slots=True)
class Digest:
    """A document with all that is derived from its text for the store and the index."""

    document: Document
    analysis: Analysis
    top_words: list[tuple[str, int]]
    sketch: Sketch
    passages: list[tuple[Passage, str]]  # each with its tokens; empty unless the document is long


def extract(
    response: Response, settings: TopicSettings, link_text: str = "", source: FileSource | None = None
) -> Page:
    """Parse a response with the topic's plugins, and pass its document through their filters.

    The response's parts are merged into it. Raises UnreadableError or PluginError, with the cause.
    """
    page = _parse(response, settings, link_text)
    if page.document.type == "feed":
        return page
    if response.parts:
        page = merged(page, [(part, _parse_part(part, settings)) for part in response.parts])
    if source and page.document.file_name:
        page = replace(page, document=as_attachment(page.document, link_text, *source))
    filtered = plugins_of(settings).filter_document(page.document, response.url)
    return replace(page, document=_with_short_labels(_with_structure_kept(page.document, filtered)))


def _with_structure_kept(parsed: Document, filtered: Document) -> Document:
    """Move the marks and places along with a text that a rule or a plugin has edited."""
    is_stale = filtered.text != parsed.text and (filtered.marks, filtered.places) == (
        parsed.marks,
        parsed.places,
    )
    if is_stale and (parsed.marks or parsed.places):
        return filtered.with_flat_text(realigned(parsed.flat_text, filtered.text))
    return filtered


def _parse_part(part: Response, settings: TopicSettings) -> Page | None:
    with suppress(UnreadableError):
        return _parse(part, settings, "") if part.body else None
    return None


def _parse(response: Response, settings: TopicSettings, link_text: str) -> Page:
    rule, plugins = rule_for(response.url, settings.rules), plugins_of(settings)
    if rule and rule.encoding:
        # The rule's charset goes in the header, which outranks any charset that the page declares.
        media_type = (response.header("content-type") or "").partition(";")[0]
        response = replace(
            response, headers=(("Content-Type", f"{media_type}; charset={rule.encoding}"), *response.headers)
        )
    if (page := plugins.parse(response, link_text)) is None:
        raise UnsupportedFormatError(Message("format-no-plugin", "none of the topic's plugins reads it"))
    is_hidden = page.document.type != "feed" and forbids_indexing(response)
    return replace(page, document=replace(page.document, noindex=True)) if is_hidden else page


def _with_short_labels(document: Document) -> Document:
    """Truncate a title, author or other label that is too long to show.

    The whole label goes into the document's `rest`, so that it stays searchable.
    """
    long = {
        name: text
        for name, length in _MAX_LABEL_LENGTHS.items()
        if len(text := getattr(document, name) or "") > length
    }
    if not long:
        return document
    short: dict[str, Any] = {name: text[: _MAX_LABEL_LENGTHS[name]] for name, text in long.items()}
    return replace(document, **short, rest="\n\n".join(filter(None, (*long.values(), document.rest))))


def digest_document(document: Document, url: str, settings: TopicSettings) -> Digest:
    """Tokenise a document, and work out its top words, its sketch and, if it is long, its passages."""
    dictionary, text = vocabulary_of(settings).dictionary, document.text
    values = (str(value).removesuffix(".0") for value in document.fields.values())
    rest = "\t".join(filter(None, (document.author, document.source, *values, document.rest)))
    is_long = len(text) + len(rest) > LONG_TEXT
    title, counts = Scan(prepare(document.title), dictionary), WordCounts()
    body, others = _TextAnalyser(dictionary, counts), _TextAnalyser(dictionary)
    for analyser, flat in ((body, document.flat_text), (others, FlatText(rest, [], []))):
        if is_long:
            spans = list(cuts(flat.text))
            for span, marks in zip(
                spans, split_marks(flat.marks, [each.start for each in spans]), strict=True
            ):
                analyser.add(flat.text, span, places_in(span, flat.places), marks)
        else:
            analyser.add(flat.text, PassageSpan(0, len(flat.text), False), [], [])
    names = defined_names(text, document.marks)
    minor_parts = {
        "site_name": document.site_name,
        "keywords": "\t".join(document.keywords),
        "description": document.description,
        "headings": "\t".join([*document.headings, *names.dotted]),
        "emphasis": "\t".join(document.emphasis),
    }
    spelled_numbers = counts.number_words.copy()  # a sketch takes the title's apart
    analysis = {"title": counts.analyse(title)}
    frequent, derived_only = counts.summary(FREQUENT_WORDS)
    analysis["body"] = body.analysed(derived_only)
    analysis |= {name: analyse(part, dictionary) for name, part in minor_parts.items()}
    analysis["rest"] = others.analysed()
    if names.keys:
        analysis["names"] = Analysed(" ".join(names.keys), "")
    spelled = display_spellings(list(frequent), f"{document.title}\n\n{text[:SPELLING_SAMPLE]}")
    return Digest(
        document,
        analysis,
        list(zip(spelled, frequent.values(), strict=True)),
        sketch(document, "".join(body.folded), spelled_numbers, url),
        with_openings(body.passages) + others.passages if is_long else [],
    )


class _TextAnalyser:
    """Analyses a text one passage at a time, since tokenising it whole takes twenty times its size."""

    def __init__(self, dictionary: TopicDictionary, counts: WordCounts | None = None) -> None:
        """Only the main text's words are counted."""
        self._dictionary = dictionary
        self._counts = counts
        self._extras: list[Extras] = []
        self.passages: list[tuple[Passage, str]] = []
        self.folded: list[str] = []  # of the main text

    def add(self, whole: str, span: PassageSpan, places: list[tuple[int, str]], marks: list[Mark]) -> None:
        """Analyse one span of `whole`, and add it to the results. Spans must come in order."""
        folded = fold(text := whole[span.start : span.end])
        scan = Scan(remove_han_spacing(folded), self._dictionary)
        tokens, words = self._counts.analyse(scan) if self._counts else scan.analysed()
        passage = Passage(text, places, self._counts is not None, marks)
        self.passages.append((passage, f"{tokens} {GAP}" if span.ends_phrase else tokens))
        self._extras.append(Extras.unpack(words))
        self.folded += [folded] if self._counts else []

    def analysed(self, further_forms: str = "") -> Analysed:
        extras = Extras.join([*self._extras, Extras(forms=further_forms)])
        return Analysed(
            " ".join(filter(None, (tokens.strip() for _, tokens in self.passages))), pack_extras(*extras)
        )


def analyse_document(document: Document, settings: TopicSettings) -> Analysis:
    """Return the tokens and dictionary words of each part of a document."""
    return digest_document(document, "", settings).analysis
