"""Classifying an HTTP response as a page, a redirect, no change, or a failure."""

import re
from urllib.parse import quote_from_bytes

from longline.extract.metadata import forbids_indexing
from longline.fetch import failures
from longline.fetch.results import Failure, FetchResult, Redirect, Unchanged
from longline.fetch.validators import is_conditional
from longline.messages import Message
from longline.model import Decision, Outcome, Request, Response
from longline.urls import resolve

MAX_CHALLENGE_BYTES = 64 * 1024  # a larger response is taken for a real page
MAX_CHALLENGE_TEXT = 300  # visible characters; a challenge says little

_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
# The signatures of the common bot walls: Riversafe, Jiasule, Alibaba's and Cloudflare's.
_BOT_WALL = re.compile(rb"\$_ts\b|__jsl_clearance|acw_sc__v|_cf_chl_opt")
_SCRIPT = re.compile(rb"<(?i:script)")
_COOKIE_TEST = re.compile(rb"document\.cookie\s*=")


def interpret(request: Request, response: Response) -> FetchResult:
    """Return the response itself if it holds the page, or else the result that it amounts to."""
    status = response.status
    if _is_challenge(response):
        reason = Message(
            "site-blocks-crawlers",
            "this site blocks crawlers: it answers {status} with a script challenge",
            status=status,
        )
        return Failure(Decision(Outcome.BLOCKED, reason), status, host_at_fault=True)
    if 200 <= status < 300:
        return response
    if status == 304 and is_conditional(request):
        return Unchanged(is_noindex=forbids_indexing(response))
    return redirect_in(response) or failures.from_status(status, response.header("retry-after"))


def redirect_in(response: Response) -> Redirect | Failure | None:
    """Return a response's redirect, a failure if its Location is unusable, or None if it is no redirect."""
    if not 300 <= response.status < 400 or (location := response.header("location")) is None:
        return None
    # Escaped byte for byte, as browsers do, so a Location in raw GBK goes back as the server wrote it.
    written = quote_from_bytes(location.encode("latin-1", "replace"), safe=_PRINTABLE_ASCII)
    if target := resolve(response.url, written):
        return Redirect(target, response.status)
    reason = Message(
        "redirect-to-no-url", "it redirects to {target}, which is no web address", target=written[:200]
    )
    return Failure(Decision(Outcome.BAD_REDIRECT, reason))


def _is_challenge(response: Response) -> bool:
    """Return whether the response is a bot wall's script challenge instead of the page."""
    body, status = response.body, response.status
    if response.header("cf-mitigated") == "challenge":
        return True
    if len(body) > MAX_CHALLENGE_BYTES or status not in (200, 202, 403, 412, 429, 503, 521):
        return False
    is_suspect = _SCRIPT.search(body) is not None
    if is_suspect and status not in (403, 412, 521):
        is_suspect = bool(_BOT_WALL.search(body) or (_COOKIE_TEST.search(body) and b"reload(" in body))
    if not is_suspect or status in (412, 521):
        return is_suspect
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(response.text)
    tree.strip_tags(["script", "style", "noscript"])
    shown = "".join((tree.body.text() if tree.body else "").split())
    # A site behind such a wall has its scripts in the real pages too.
    return len(shown) <= MAX_CHALLENGE_TEXT if status >= 400 else not (shown or tree.css_first("a[href]"))
