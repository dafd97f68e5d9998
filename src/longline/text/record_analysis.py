"""The analysis of short records, which is not stored, but made when it is needed."""

from collections.abc import Mapping

from pydantic_core import to_json

from longline.model import Analysed, Analysis, Document, FieldValue
from longline.text.fold import display_spellings, fold
from longline.text.segmentation import TopicDictionary
from longline.text.tokens import analyse, frequent_words
from longline.urls import hash63

MAX_SHORT_RECORD = (
    600  # characters of text. A longer record may have near copies, which take a sketch to find.
)
REMEMBERED_CELLS = 30_000
NOTHING = Analysed("", "")

_MINOR_PARTS = ("site_name", "keywords", "description", "headings", "emphasis")
_NO_ANALYSIS = dict.fromkeys(("title", "body", "rest", *_MINOR_PARTS), NOTHING)


def analysis_with(part: str, analysed: Analysed) -> Analysis:
    """Return the analysis of a document that has only one part."""
    return _NO_ANALYSIS | {part: analysed}


def spelled(value: FieldValue) -> str:
    """Return a field's value as the text by which it is found."""
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def analysis_of(document: Document, dictionary: TopicDictionary = None) -> Analysis:
    """Analyse a short document that has been edited, or is wanted alone."""
    values = map(spelled, document.fields.values())
    rest = "\t".join(filter(None, (document.author, document.source, *values, document.rest)))
    minor = ((name, getattr(document, name)) for name in _MINOR_PARTS)
    texts = {name: each if isinstance(each, str) else "\t".join(each) for name, each in minor}
    texts |= {"title": document.title, "body": document.text, "rest": rest}
    return {name: analyse(text, dictionary) for name, text in texts.items()}


def top_words_of(document: Document) -> dict[str, int]:
    """Count a short document's meaningful words, spelled as they are shown."""
    counts = dict(frequent_words(text := f"{document.title}\n\n{document.text}", None))
    return dict(zip(display_spellings(list(counts), text), counts.values(), strict=True))


def group_of_record(title: str, text: str, day: str | None, fields: Mapping[str, FieldValue]) -> int:
    """Return the group of copies of a short record: a hash of all that it says."""
    return hash63(to_json([fold(f"{title}\n{text}"), day, sorted(fields.items())]))
