"""Renders Jinja templates as responses."""

from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from longline.messages import Message
from longline.reports.export.formats import NOT_XML
from longline.text.highlight import Highlighter
from longline.urls import readable
from longline.web.brand.current import Brand
from longline.web.language import LANGUAGE_COOKIE, LANGUAGES, explain, format_phrase, name_for
from longline.web.visitor import Visitor

LANGUAGE_COOKIE_SECONDS = 365 * 24 * 3600

Problem = Message | Exception | None  # what a page shows through `explain`

_templates = Environment(
    loader=PackageLoader("longline.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["readable"] = readable
_templates.filters["instant"] = lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
_templates.filters["shown"] = lambda value: f"{value:,.10g}" if isinstance(value, float) else value
_templates.filters["runs_by"] = lambda items, key: [list(run) for _, run in groupby(items, attrgetter(key))]
_templates.tests["alnum"] = str.isalnum
_templates.globals["Highlighter"] = Highlighter
_templates.filters["filter_parts"] = lambda text: (
    text.partition(":")[0],
    text.partition(":")[2].lstrip("=").strip('"'),
)


def render(visitor: Visitor, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Render a page in the visitor's language.

    Templates get `t` for a phrase, `named` for a value's label, `explain` for a message or an error, `here`
    for a link to this page, and `when` for a time.
    """
    asked = visitor.request.query_params

    def here(**changes: object) -> str:
        """Return a link to this view with some parameters changed. None removes one.

        Any change but the language's leads to the first page.
        """
        first_page = {"page": None} if changes.keys() - {"lang"} else {}
        merged = {key: asked.getlist(key) for key in asked} | {
            "lang": None,
            "token": None,
            "done": None,
            **first_page,
            **changes,
        }
        return "?" + urlencode({key: value for key, value in merged.items() if value is not None}, doseq=True)

    def when(moment: float | datetime) -> str:
        seconds = moment.timestamp() if isinstance(moment, datetime) else moment
        return f"{datetime.fromtimestamp(seconds, visitor.engine.runtime.settings.timezone):%Y-%m-%d %H:%M}"

    page = _templates.get_template(template).render(
        visitor=visitor,
        base=visitor.base,
        site=Brand(visitor.engine.home),
        t=partial(format_phrase, visitor.language),
        here=here,
        named=partial(name_for, visitor.language),
        other_language=next(code for code in LANGUAGES if code != visitor.language),
        explain=partial(explain, visitor.language),
        when=when,
        status=status,
        **{"problem": None} | values,
    )
    response = HTMLResponse(page, status)
    if "lang" in asked:
        response.set_cookie(LANGUAGE_COOKIE, visitor.language, LANGUAGE_COOKIE_SECONDS, httponly=True)
    return response


def render_xml(template: str, media_type: str, **values: Any) -> Response:
    """Render an XML template, blanking the characters that XML forbids."""
    return Response(
        NOT_XML.sub(" ", _templates.get_template(template).render(values)),
        media_type=f"{media_type}; charset=utf-8",
    )
