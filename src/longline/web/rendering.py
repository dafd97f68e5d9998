"""Templates to pages."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from longline.urls import readable
from longline.web.language import LANGUAGE_COOKIE, LANGUAGES, say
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


def render(visitor: Visitor, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    asked = visitor.request.query_params

    def here(**changes: object) -> str:
        """This page with some parameters changed; None removes one."""
        merged = {**asked, "lang": None, "token": None, **changes}
        return "?" + urlencode({key: value for key, value in merged.items() if value is not None})

    page = _templates.get_template(template).render(
        visitor=visitor,
        base=visitor.base,
        t=partial(say, visitor.language),
        here=here,
        other_language=next(code for code in LANGUAGES if code != visitor.language),
        status=status,
        **values,
    )
    response = HTMLResponse(page, status)
    if "lang" in asked:
        response.set_cookie(LANGUAGE_COOKIE, visitor.language, YEAR, httponly=True)
    return response
