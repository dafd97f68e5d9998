"""Serves the files that are made from the [site] settings: the colours' style sheet, the logo and the icon."""

from zlib import crc32

from fastapi import APIRouter, Response

from longline.web.brand.current import FILES_PATH, Brand
from longline.web.brand.shades import Shades, dark_shades, light_shades
from longline.web.rendering import render_xml
from longline.web.visitor import AnyVisitor, Visitor

# An SVG file that is opened by itself is a document. This one can run no script, load nothing, and has no origin.
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

router = APIRouter(prefix=FILES_PATH)


@router.get("/colours.css")
def colours(visitor: AnyVisitor) -> Response:
    """Serve the shades of the site's colour: for its own pages in both modes, and as `:host` for the widgets."""
    colour = Brand(visitor.engine.home).colour
    sheet = (
        f":root, :host {{ --brand: {colour}; {_properties(light_shades(colour))} }}\n"
        f"@media (prefers-color-scheme: dark) {{ :root {{ {_properties(dark_shades(colour))} }} }}\n"
    )
    return _file(visitor, sheet.encode(), "text/css")


def _properties(shades: Shades) -> str:
    return f"--accent: {shades.accent}; --on-accent: {shades.on_accent}; --tint: {shades.tint};"


@router.get("/logo")
def logo(visitor: AnyVisitor) -> Response:
    """Serve the logo, or the icon if there is none."""
    found = Brand(visitor.engine.home).logo
    return _file(visitor, found.content, found.media_type) if found else icon(visitor)


@router.get("/icon")
def icon(visitor: AnyVisitor) -> Response:
    """Serve the logo if it is about square, or else the name's initial on the site's colour."""
    site = Brand(visitor.engine.home)
    if site.icon_logo:
        return _file(visitor, site.icon_logo.content, site.icon_type)
    drawn = render_xml("icon.svg", site.icon_type, initial=site.initial, shades=light_shades(site.colour))
    return _file(visitor, bytes(drawn.body), site.icon_type)


def _file(visitor: Visitor, content: bytes, media_type: str) -> Response:
    """Send a file, or status 304 to a browser that has it."""
    headers = {"ETag": f'"{crc32(content):x}-{len(content):x}"', "Content-Security-Policy": _INERT}
    if headers["ETag"] in visitor.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)
