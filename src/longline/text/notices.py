"""Recognition of notices, such as closures and warnings, by their wording."""

import re

from longline.model import Document
from longline.text.fold import fold

OPENING_LENGTH = 300  # characters in which a notice says what it is

_NOTICE = re.compile(
    r"通知|公告|通告|告示|预警|暂停|停止|停航|关闭|封闭|封航|复航|恢复|取消|延误|延期|禁止|管制"
    r"|封港|封关|封路|禁航|限航|停工|停运|停用|暂缓|推迟|中断|警告|警报"
    r"|\b(?:notices?|advisory|alert|bulletin|announcement|closed|closure|shut|suspended|cancell?ed|delayed"
    r"|postponed|resumes?|reopens?|warning|halted|stoppage|out of service)\b"
)


def is_notice(document: Document) -> bool:
    """Return whether a document's title or opening reads like a notice."""
    return _NOTICE.search(fold(f"{document.title} {document.text[:OPENING_LENGTH]}")) is not None
