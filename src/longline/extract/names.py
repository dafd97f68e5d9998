"""The name of a file, and the choice of a title for one whose embedded title is useless."""

import re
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
    r"\W*(?:附件|附表|下载附件|附件下载|attachment|pdf|word|excel|docx?|xlsx?)[\W\d_]*", re.IGNORECASE
)
_DOCUMENT_SUFFIX = re.compile(
    r"\.(?:pdf|ofd|doc[xm]?|wps|xls[xmb]?|et|csv|pptx?|dps|rtf|od[tsp]|zip|rar|7z)(?=$|[?#&])"
)
_URL_ORIGIN = re.compile(r"^(?:https?:)?//[^/?#]*", re.IGNORECASE)


def names_a_file(text: str) -> bool:
    """Return whether a link's text, or a URL's path or one of its query values, ends like a document file."""
    without_host = _URL_ORIGIN.sub("", text.strip())  # .zip and .et end hosts' names too
    return _DOCUMENT_SUFFIX.search(unquote(without_host).lower()) is not None


def file_name(response: Response) -> str:
    """Return a file's name, from Content-Disposition or else from its URL.

    Servers write that header in raw GBK, in UTF-8 or in percent escapes.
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
    return re.split(r"[/\\]", name)[-1].strip()


def suffix_of(name: str) -> str:
    """Return a file name's extension in lower case and without the dot, or an empty string."""
    return found[0][1:].lower() if (found := _SUFFIX.search(name)) else ""


def best_title(embedded: str, link_text: str, name: str) -> str:
    """Return the first that describes a file of its embedded title, its link's text and its name."""
    embedded = " ".join(embedded.split())
    if not _USELESS.fullmatch(embedded):
        return embedded
    is_descriptive = useful_anchor(link_text) and not _SAYS_ONLY_ATTACHMENT.fullmatch(link_text)
    chosen = link_text if is_descriptive else name
    return (
        _SUFFIX.sub("", chosen)
        if suffix_of(chosen) == suffix_of(name) or _USELESS.fullmatch(chosen)
        else chosen
    )
