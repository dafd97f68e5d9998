"""Checking a page in a real browser with axe-core."""

from axe_playwright_python.sync_playwright import Axe


def serious_violations(page) -> list[str]:
    """Return what axe-core finds serious or critical on a Playwright page, one line for each element at fault.

    WCAG 2.2's rule on the size of targets is off in axe-core by default, and on here.
    """
    options = {"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}
    return [
        f"{violation['id']}: {node['html'][:160]} ({' '.join(node['failureSummary'].split())})"
        for violation in Axe().run(page, options=options).response["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
