"""The name of a file, and the choice of a title for one whose embedded title is useless."""

import re
from email import policy
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, unquote_to_bytes

from longline.decoding import decode_words
from longline.model import Response
from longline.text.anchors import useful_anchor

_SUFFIX = re.compile(r"\.(?!\d+$)[a-z0-9]{1,5}$", re.IGNORECASE)
_USELESS = re.compile(
    r"microsoft (?:office )?(?:word|excel|powerpoint|visio)\b.*"
    r"|.*\.(?:docx?|xlsx?|pptx?|pdf|wps|et|dps|rtf|cdr|indd|qxd|dvi|tex|tmp)"
    r"|(?:untitled|no title|unknown|document|doc|book|sheet|slide|(?:powerpoint )?presentation|title|print|normal"
    r"|无标题|未命名|标题|文档|工作簿|幻灯片|(?:powerpoint |wps )?演示文稿|新建.{0,30}(?:文档|工作表))[\s\d_-]*"
    r"|<?[\da-f-]{16,}>?|[\W\d_]*|.*\ufffd.*",
    re.IGNORECASE,
)
_SAYS_ONLY_ATTACHMENT = re.compile(
    r"(?:[\W\d_一二三四五六七八九十]|附[件表录]|[点點][击擊此]|此处|这里|请|下[载載]|查看|在线|预览|相关|文件|文档|原文|全文|正文|打开|版"
    r"|attachment|annex|appendix|download|click|here|to|view|open|the|file|document|pdf|word|excel|docx?|xlsx?|[km]b)++",
    re.IGNORECASE,
)
# What a publishing system calls an upload: P020240305, a81f or 5f3e-9c2a.
_CODE = re.compile(
    r"(?=.*\d)(?:[a-z]{0,4}[\d_-]+|[\da-f_-]+|[a-z\d]{16,})|[a-z]{1,2}", re.IGNORECASE | re.ASCII
)
_SCRIPT_NAME = re.compile(r"\w+\.(?:jsp|php|as[hp]x?|do|action|s?html?)", re.IGNORECASE | re.ASCII)
_DOCUMENT_TYPES = "pdf|ofd|doc[xm]?|wps|xls[xmb]?|et|csv|pptx?|dps|rtf|od[tsp]|zip|rar|7z"
_DOCUMENT_SUFFIX = re.compile(rf"\.(?:{_DOCUMENT_TYPES})(?=$|[?#&])")
_MAY_BE_SUFFIX = re.compile(rf"\.(?i:{_DOCUMENT_TYPES})")
_URL_ORIGIN = re.compile(r"^(?:https?:)?//[^/?#]*", re.IGNORECASE)


def names_a_file(text: str) -> bool:
    """Return whether a link's text, or a URL's path or one of its query values, ends like a document file."""
    # It is asked of most links, and unquoting is slow.
    if not (("." in text and _MAY_BE_SUFFIX.search(text)) or "%2e" in text or "%2E" in text):
        return False
    without_host = _URL_ORIGIN.sub("", text.strip())  # .zip and .et end hosts' names too
    return _DOCUMENT_SUFFIX.search(unquote(without_host).lower()) is not None


def file_name(response: Response) -> str:
    """Return a file's name, from Content-Disposition or else from its URL.

    Servers write that header in raw GBK, in UTF-8, in percent escapes or in encoded words.
    """
    if not response.is_from_web:
        return response.url.rpartition("/")[2]
    header = Message()
    header["Content-Disposition"] = response.header("content-disposition") or ""
    given = [
        value
        for key, value in header.get_params([], "content-disposition") or []
        if key.lower() == "filename"
    ]
    if extended := [value for value in given if isinstance(value, tuple)]:
        name = collapse_rfc2231_value(extended[0])
    else:
        raw = given[0] if given else response.url.partition("?")[0].rpartition("/")[2]
        name = decode_words(unquote_to_bytes(raw.encode("latin-1", errors="replace")))
    if "=?" in name:  # mail's encoded words, which browsers accept too
        name = str(policy.default.header_factory("subject", name))
    return re.split(r"[/\\]", name)[-1].strip()


def suffix_of(name: str) -> str:
    """Return a file name's extension in lower case and without the dot, or an empty string."""
    return found[0][1:].lower() if (found := _SUFFIX.search(name)) else ""


def without_suffix(name: str) -> str:
    """Return a file's name, or a link's text, without its extension. A script's name keeps it, and so means nothing."""
    return name if _SCRIPT_NAME.fullmatch(name) else _SUFFIX.sub("", name)


def is_meaningful(text: str) -> bool:
    """Return whether a title, a link's text or a file's name says what the file is about."""
    if _USELESS.fullmatch(text) or _SAYS_ONLY_ATTACHMENT.fullmatch(text) or not useful_anchor(text):
        return False
    return not (_CODE.fullmatch(text) or _SCRIPT_NAME.fullmatch(text))


def best_title(embedded: str, link_text: str, name: str) -> str:
    """Return the first that describes a file of its embedded title, its link's text and its name."""
    embedded = " ".join(embedded.split())
    if not _USELESS.fullmatch(embedded):
        return embedded
    chosen = link_text if is_meaningful(without_suffix(link_text)) else name
    return (
        _SUFFIX.sub("", chosen)
        if suffix_of(chosen) == suffix_of(name) or _USELESS.fullmatch(chosen)
        else chosen
    )
