"""Recognition of the scripts that only send a visitor on to another address."""

import re

from selectolax.lexbor import LexborHTMLParser

MAX_FORWARDING_SCRIPT = 400  # characters: a longer script does more than redirect

# Only a whole literal counts: one that is joined to more text is just part of a URL.
_NAVIGATION = re.compile(
    r"""(?:\b(?:window\.open|location\.(?:replace|assign)|navigate)\s*\(|\blocation(?:\.href)?\s*=)\s*"""
    r"""(?P<quote>['"])(?P<url>[^'"\s]{1,2048})(?P=quote)(?!\s*\+)"""
)
_CONDITION = re.compile(r"\b(?:if|switch|function\s+\w+)\s*\(|&&|\|\||addEventListener|onclick")


def inline_scripts(tree: LexborHTMLParser) -> list[str]:
    """Return the source of a page's inline scripts, and of its body's onload handler."""
    scripts = [node.text() for node in tree.css("script:not([src])")]
    onload = tree.body.attributes.get("onload") if tree.body else None
    return [*scripts, onload] if onload else scripts


def navigation_targets(script: str) -> list[str]:
    """Return the literal URLs that a script opens or goes to."""
    return [found["url"].replace("\\/", "/") for found in _NAVIGATION.finditer(script)]


def forwarding_target(scripts: list[str]) -> str | None:
    """Return the URL to which the scripts send every visitor unconditionally, if there is one."""
    plain = (s for s in scripts if len(s) <= MAX_FORWARDING_SCRIPT and "location" in s)
    targets = {url for script in plain if not _CONDITION.search(script) for url in navigation_targets(script)}
    return targets.pop() if len(targets) == 1 else None
