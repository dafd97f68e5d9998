"""Rewords the engine's messages for someone who has screens and buttons, and no file or terminal.

A setting's key becomes its field's label. Where that is not enough, as when a message names a command, the phrase
`message_CODE` takes the place of the whole wording.
"""

import re
from collections.abc import Mapping

from longline.messages import Message

_KEY = re.compile(r"(?P<bracket>（| \()?(?P<key>\b[a-z]+\.[a-z_]+\b)(?(bracket)[）)])", re.ASCII)
_KEY_AFTER_LABEL = re.compile(r"（[a-z_]+）")  # Chinese wordings give the label, and then the key in brackets


def for_screens(phrases: Mapping[str, str], message: Message, template: str) -> str:
    """Return the template with which a page shows a message. Only our words change, never a parameter's."""

    def labelled(found: re.Match[str]) -> str:
        if (label := phrases.get(f"set_{found['key'].replace('.', '_')}")) is None:
            return found[0]
        is_after_label = found["bracket"] and found.string[: found.start()].endswith("”")
        return "" if is_after_label else found[0].replace(found["key"], f"“{label}”")

    template = phrases.get(f"message_{message.code}", template)
    if _KEY.fullmatch(setting := str(message.parameters.get("setting"))):
        template = template.replace("{setting}", setting)
    return _KEY_AFTER_LABEL.sub("", _KEY.sub(labelled, template))
