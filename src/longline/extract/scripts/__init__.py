"""Extraction of the addresses that a page's scripts and attributes spell out or count up.

No script is run in an engine. `folding` works out what follows from a script's constants, `page` applies
that to a page's scripts and controls, and `pagers` and `embedded` make links of the results.
"""

from longline.extract.scripts.embedded import embedded_files
from longline.extract.scripts.forwarding import forwarding_target, inline_scripts, navigation_targets
from longline.extract.scripts.islands import markup_in_cdata, with_xml_islands_inlined
from longline.extract.scripts.page import ScriptedPage
from longline.extract.scripts.pagers import page_links
from longline.extract.scripts.viewers import file_in_viewer, without_viewers

__all__ = [
    "ScriptedPage",
    "embedded_files",
    "file_in_viewer",
    "forwarding_target",
    "inline_scripts",
    "markup_in_cdata",
    "navigation_targets",
    "page_links",
    "with_xml_islands_inlined",
    "without_viewers",
]
