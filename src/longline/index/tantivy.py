"""The embedded index: Tantivy, in a folder per generation."""

import shutil
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import tantivy
from tantivy import Occur, Query

from longline.errors import StoreError
from longline.index import fields
from longline.index.clauses import Clause, Tokens
from longline.index.fields import Entry
from longline.index.protocol import Matches

FORMAT = 1  # raise it when the fields change: an index of another format is built again
WRITER_HEAP = 64_000_000
FACET_SIZE = 20


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_text_field(fields.SITE, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(fields.PAIRS, tokenizer_name="whitespace", index_option="basic")
    for name in (fields.TEXT, *fields.SCORED):
        option = "position" if name in fields.WITH_POSITIONS else "freq"
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=option)
    return builder.build()


_SCHEMA = _schema()


class TantivyIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pointer = folder / "CURRENT"
        self._opening = threading.Lock()
        self._opened: tuple[tuple[Path, bytes], tantivy.Searcher] | None = None

    def exists(self) -> bool:
        try:
            self._searcher()
        except (OSError, ValueError):
            return False
        return self._generation().name.startswith(f"{FORMAT}-")

    def update(self, changed: Collection[int], entries: Iterable[Entry]) -> None:
        with self._writer(self._generation()) as writer:
            writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "id", list(changed)))
            _add(writer, entries)

    def rebuild(self, entries: Iterable[Entry]) -> None:
        generation = self._folder / f"{FORMAT}-{uuid4().hex[:12]}"
        generation.mkdir(parents=True)
        with self._writer(generation) as writer:
            _add(writer, entries)
        draft = self._pointer.with_suffix(".new")
        draft.write_text(generation.name, encoding="ascii")
        draft.replace(self._pointer)
        for other in self._folder.glob("*-*"):
            if other != generation:
                # Windows keeps files that a reader has open; the next rebuild removes them.
                shutil.rmtree(other, ignore_errors=True)

    def search(self, query: Clause, limit: int, facets: Collection[str] = ()) -> Matches:
        searcher, translated = self._searcher(), _translate(query)
        found = searcher.search(translated, limit)
        ids = searcher.fast_field_values("id", [address for _, address in found.hits])
        scores = {int(page or 0): score for page, (score, _) in zip(ids, found.hits, strict=True)}
        request = {
            name: {"terms": {"field": name, "size": FACET_SIZE, "segment_size": 65_000}} for name in facets
        }
        counted = searcher.aggregate(translated, request) if request else {}
        counts = {name: {b["key"]: b["doc_count"] for b in counted[name]["buckets"]} for name in facets}
        return Matches(found.count, scores, counts)  # type: ignore[attr-defined]

    def _generation(self) -> Path:
        return self._folder / self._pointer.read_text(encoding="ascii")

    def _searcher(self) -> tantivy.Searcher:
        """The latest commit, whichever process made it."""
        with self._opening:
            while True:
                generation = self._generation()
                try:
                    commit = generation, (generation / "meta.json").read_bytes()
                    if self._opened is None or self._opened[0] != commit:
                        self._opened = commit, _open(generation).searcher()
                    return self._opened[1]
                except (OSError, ValueError):
                    if self._generation() == generation:  # else a rebuild replaced it just now
                        raise

    @contextmanager
    def _writer(self, generation: Path) -> Iterator[tantivy.IndexWriter]:
        try:
            writer = _open(generation, create=True).writer(WRITER_HEAP, 1)
            try:
                yield writer
                writer.commit()
            finally:
                writer.wait_merging_threads()  # this also frees Tantivy's own lock
        except ValueError as error:  # how Tantivy reports everything, a full disk included
            raise StoreError(f"the index in {self._folder} cannot be written: {error}") from error


def _open(generation: Path, create: bool = False) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, str(generation)) if create else tantivy.Index.open(str(generation))
    index.config_reader("manual")
    return index


def _add(writer: tantivy.IndexWriter, entries: Iterable[Entry]) -> None:
    for entry in entries:
        document = tantivy.Document()
        document.add_integer("id", entry.id)
        for name, text in entry.texts.items():
            document.add_text(name, text)
        for name, labels in entry.labels.items():
            for label in labels:
                document.add_text(name, label)
        writer.add_document(document)


def _translate(clause: Clause) -> Query:
    if isinstance(clause, Tokens):
        if len(clause.tokens) == 1:  # a phrase query of one term panics
            query = Query.term_query(_SCHEMA, clause.field, clause.tokens[0], "freq")
        else:
            query = Query.phrase_query(_SCHEMA, clause.field, list(clause.tokens))
        return query if clause.boost == 1 else Query.boost_query(query, clause.boost)

    parts = [(Occur.Must, Query.const_score_query(_translate(part), 0)) for part in clause.all_of]
    if clause.any_of:
        parts.append(
            (Occur.Must, Query.boolean_query([(Occur.Should, _translate(p)) for p in clause.any_of]))
        )
    if not parts:
        parts.append((Occur.Must, Query.const_score_query(Query.all_query(), 0)))
    parts += [(Occur.MustNot, _translate(part)) for part in clause.none_of]
    parts += [(Occur.Should, _translate(part)) for part in clause.bonuses]
    return Query.boolean_query(parts)
