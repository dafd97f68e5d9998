"""Recipes, which say how to fetch a list's items over plain HTTP. docs/lists.md describes each key."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from longline.messages import Message
from longline.settings.section import Section
from longline.settings.values import Listed, WebAddress
from longline.urls import parse_typed

PLACEHOLDER = re.compile(r"\{([^{}\"\n]+)\}")
# What a list's request may hold. An article's may hold any field of its item as well.
REQUEST_VALUE = re.compile(
    r"page(?:\*(?P<step>\d{1,6}))?(?P<offset>[+-]\d{1,6})?|today(?P<days>[+-]\d{1,4})?(?::(?P<format>[%\w/.-]+))?"
    r"|cursor|now|(?:cookie|input):.+"
)


def _check_address(template: str) -> str:
    if not (template := template.strip()).lower().startswith(("http://", "https://", "/")):
        raise ValueError(
            Message(
                "setting-recipe-url", "it starts with http:// or https://, or with / on the site of `page`"
            )
        )
    return template


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
            raise ValueError(
                Message("setting-recipe-header", "write the header {name!r} as one line of ASCII", name=name)
            )
    return headers


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


class RequestRecipe(Section):
    """A request with placeholders in braces."""

    url: Annotated[str, AfterValidator(_check_address)] | None = None
    method: Annotated[Literal["GET", "POST"], BeforeValidator(_upper)] | None = (
        None  # POST if there is a body
    )
    body: str | None = None
    headers: Annotated[dict[str, str], AfterValidator(_check_headers)] = {}

    @property
    def templates(self) -> list[str]:
        return [self.url or "", self.body or "", *self.headers.values()]


class ArticleRecipe(RequestRecipe):
    """Where an item's text is, when its own address gives only a shell. Without a `url`, it is in the item."""

    title: str | None = None
    date: str | None = None
    text: Annotated[list[str], Listed] = []
    file_link: str | None = None


class _ListPage(Section):
    page: WebAddress | None = None


class Recipe(RequestRecipe, _ListPage):
    """One [[lists]] entry: a list's request, how it pages, and where its items are."""

    first_page: int = Field(1, ge=1, le=1000)
    cursor: str | None = None
    first_cursor: str = ""
    postback: bool = False
    opens_page: bool = False
    html: str | None = None
    items: str | None = None
    link: str | None = None
    title: str | None = None
    date: str | None = None
    total: str | None = None
    article: ArticleRecipe | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.page and not (self.url and "://" in self.url):
            raise ValueError(Message("setting-recipe-no-address", "give `page`, or a whole address as `url`"))
        parse_typed(self.address)
        if unknown := [
            name for name in PLACEHOLDER.findall(self.url or "") if not REQUEST_VALUE.fullmatch(name)
        ]:
            raise ValueError(
                Message(
                    "setting-recipe-placeholder",
                    "`url` has {{{name}}}; it may have {{page}}, {{cursor}}, {{today}}, {{now}}, "
                    "{{cookie:NAME}} and {{input:NAME}}",
                    name=unknown[0],
                )
            )
        if bool(self.cursor) != any("{cursor}" in each for each in self.templates):
            raise ValueError(
                Message(
                    "setting-recipe-cursor",
                    "`cursor` says where the value of {{cursor}} is; give both or neither",
                )
            )
        return self

    @property
    def address(self) -> str:
        """The URL by which the list is known, and against which its links are resolved."""
        return self.page or parse_typed((self.url or "").partition("?")[0].partition("{")[0])

    @property
    def is_paged(self) -> bool:
        return self.postback or any(re.search(r"\{(?:page[}*+-]|cursor\})", each) for each in self.templates)
