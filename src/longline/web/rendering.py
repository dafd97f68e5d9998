"""Templates to pages."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from longline.urls import readable
from longline.web.language import LANGUAGE_COOKIE, LANGUAGES, name_for, say
from longline.web.visitor import Visitor

YEAR = 365 * 24 * 3600

_templates = Environment(
    loader=PackageLoader("longline.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["readable"] = readable
_templates.filters["shown"] = lambda value: f"{value:,.10g}" if isinstance(value, float) else value
_templates.filters["filter_parts"] = lambda text: (
    text.partition(":")[0],
    text.partition(":")[2].lstrip("=").strip('"'),
)


def render(visitor: Visitor, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    asked = visitor.request.query_params

    def here(**changes: object) -> str:
        """This page with some parameters changed; None removes one. It starts again at the first page."""
        merged = {key: asked.getlist(key) for key in asked} | {
            "lang": None,
            "token": None,
            "page": None,
            **changes,
        }
        return "?" + urlencode({key: value for key, value in merged.items() if value is not None}, doseq=True)

    page = _templates.get_template(template).render(
        visitor=visitor,
        base=visitor.base,
        t=partial(say, visitor.language),
        here=here,
        named=partial(name_for, visitor.language),
        other_language=next(code for code in LANGUAGES if code != visitor.language),
        status=status,
        **values,
    )
    response = HTMLResponse(page, status)
    if "lang" in asked:
        response.set_cookie(LANGUAGE_COOKIE, visitor.language, YEAR, httponly=True)
    return response
