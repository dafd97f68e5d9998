"""What the tools answer. Whatever has its default value is left out, since a model pays for each word."""

from typing import Annotated, Self

from pydantic import BaseModel, Field

from longline.hit_links import HitLinks
from longline.model import Archived, FieldValue, Validity, is_web_page, shortened
from longline.search.documents import DocumentPart
from longline.search.results import Hit
from longline.search.rows.results import Row
from longline.search.rule_notes import Reference

Notes = Annotated[list[str], Field(description="How the request was read, and what to do next.")]


class Cited(BaseModel):
    """A document, with the id that fetch takes and the address to cite."""

    id: str
    title: str
    url: str

    @classmethod
    def of_reference(cls, links: HitLinks, topic: str, reference: Reference | None) -> "Cited | None":
        if reference is None:
            return None
        return Cited(
            id=str(reference.id), title=reference.title, url=links.link_to_document(topic, reference)
        )


class Described(Cited):
    """A document, with what a search and a fetch both say of it."""

    topic: str
    type: str
    date: str | None = Field(None, description="Of publication.")
    first_seen: str | None = Field(None, description="Given if it has no date.")
    source: str | None = None
    author: str | None = None
    validity: Validity | None = None
    number: str | None = Field(None, description="A rule's official number.")
    effective: str | None = Field(None, description="The day on which a rule takes effect.")
    evidence: str | None = Field(None, description="The words from which its validity is known.")
    successor: Cited | None = Field(None, description="The rule that replaces it.")
    parent: Cited | None = Field(None, description="The notice or mail that it is attached to.")
    archived: Archived | None = Field(None, description="Its site no longer has this page, or this version.")
    kept: bool = Field(True, description="False if it was judged off topic.")
    fields: dict[str, FieldValue] = {}

    @classmethod
    def of(cls, links: HitLinks, found: Hit | DocumentPart, parent: Reference | None, **more: object) -> Self:
        rule = found.rule
        facts = {
            "id": str(found.id),
            "url": links.citation_of(found),
            "first_seen": None if found.date else found.first_seen,
            "number": rule and rule.number,
            "effective": rule and rule.effective,
            "evidence": (rule and rule.evidence) or None,
            "successor": Cited.of_reference(links, found.topic, rule.successor if rule else None),
            "parent": Cited.of_reference(links, found.topic, parent),
        }
        same = "title topic type date source author validity archived kept fields".split()
        return cls.model_validate({name: getattr(found, name) for name in same} | facts | more)


class Result(Described):
    """One result of a search."""

    snippet: str
    heading: str | None = Field(None, description="Of the snippet's section.")
    page: int | None = None
    sheet: str | None = None
    passage_url: str | None = Field(None, description="Opens the document at the snippet.")
    partial: bool = Field(description="It does not match the query in full, so check that it is relevant.")
    copies: int = Field(0, description="How many more documents have the same text.")

    @classmethod
    def of_hit(cls, links: HitLinks, hit: Hit) -> Self:
        opens_there = links.citation_of(hit) == hit.url != hit.passage["url"] and is_web_page(hit.url)
        return cls.of(
            links,
            hit,
            hit.notice,
            snippet=(hit.passage["text"] or "").strip(),
            heading=hit.passage["heading"],
            page=hit.page,
            sheet=hit.sheet,
            passage_url=hit.passage["url"] if opens_there else None,
            partial=hit.partial,
            copies=hit.similar,
        )


class TableRow(Cited):
    """One row of a table, with the document that it stands in."""

    cells: dict[str, str]
    as_of: str = Field(description="Its table's day, or the time of the table's last change.")
    current: bool = Field(description="False if a later table has a row on the same thing.")
    validity: Validity | None = None
    caption: str = ""
    page: int | None = None
    sheet: str | None = None
    partial: bool = Field(False, description="It lacks some of the query's words.")

    @classmethod
    def of_row(cls, links: HitLinks, row: Row, partial: bool = False) -> Self:
        own = {"url": links.citation_of(row), "cells": shortened(row.cells), "partial": partial}
        return cls.model_validate(row.to_dict() | own)


class SearchAnswer(BaseModel):
    """One page of results."""

    notes: Notes = []
    today: str
    total: int = Field(description="How many documents match in full.")
    corrected_query: str | None = Field(None, description="The query whose results are given in its place.")
    rows: list[TableRow] = Field([], description="The rows of tables that answer the query.")
    results: list[Result]
    next_offset: int | None = None


class Fetched(Described):
    """A document with its text, or with a part of a long one."""

    notes: Notes = []
    fetched_on: str | None = None
    attachments: list[Cited] = []
    part: int = 1
    parts: int = 1
    next_part: int | None = None
    text: str = Field(description="Markdown.")


class RowsAnswer(BaseModel):
    """One page of rows."""

    notes: Notes = []
    today: str
    total: int
    rows: list[TableRow]
    next_offset: int | None = None


class ListedTopic(BaseModel):
    """A collection of documents that can be searched."""

    name: str
    title: str
    public: bool
    documents: int
    last_crawl: str | None = None
    filters: dict[str, int] = Field({}, description="To add to a query, each with its number of documents.")


class TopicsAnswer(BaseModel):
    """The topics that the caller may search."""

    notes: Notes = []
    topics: list[ListedTopic]
