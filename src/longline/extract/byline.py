"""Extraction of a page's author and source from its metadata, or from the lines around its headline."""

import re

from longline.extract.layout import Block
from longline.extract.metadata import Metadata

MAX_LINE_LENGTH = 160  # characters: a longer block is a paragraph

_NEXT_LABEL = (
    r"(?:信息|文章|稿件)?[来來]源|作者|(?:责任|責任)?(?:编辑|編輯)|责编|[发發][布佈]|时间|時間|日期|浏览|点击|阅读"
    r"|瀏覽|點擊|閱讀|审核|访问|更新|字号|字体|分享|\d{4}[-/.年]|published|posted|source:|author:|date:"
)
_VALUE_END = rf"$|[|｜·\t\n【\[\]】)）]|(?<=[^\x00-\x7f])\s|{_NEXT_LABEL}"
_VALUE = rf"\s*[:：]\s*(?![\s|｜·/【\[\]】)）]|{_NEXT_LABEL}|\w{{2,4}}：)(.{{2,60}}?)\s*(?={_VALUE_END})"
_SOURCE = re.compile(rf"(?:[来來]\s?源|\bsource){_VALUE}", re.IGNORECASE)
_AUTHOR = re.compile(rf"(?:作\s?者|撰稿人?|[记記]者|\bauthor){_VALUE}", re.IGNORECASE)
_BY = re.compile(r"(?:^|[|·]\s*|\d\s+)[Bb]y\s+((?:[A-Z][\w.'’-]*(?: |$|(?=[,|]))){1,4})")
_NOT_A_NAME = re.compile(r"https?:|[\d_]+$|[a-z]*\d+$|(?:admin|null|unknown|佚名|未知|暂无|\W+)$")


class Byline:
    """Finds the author and source of one page."""

    def __init__(self, metadata: Metadata, blocks: list[Block]) -> None:
        """Take the blocks around the headline and around the text's end."""
        self._metadata = metadata
        self._lines = [block.text for block in blocks if len(block.text) <= MAX_LINE_LENGTH]

    def author(self) -> str | None:
        declared = self._metadata.all("author", "article:author", "ld:author", "dc.creator", "byl")
        return _first_name(self._labelled(_AUTHOR) + declared + self._labelled(_BY))

    def source(self) -> str | None:
        """Return the publication or office that the page credits for its text."""
        return _first_name(
            self._metadata.all("contentsource") + self._labelled(_SOURCE) + self._metadata.all("source")
        )

    def _labelled(self, label: re.Pattern[str]) -> list[str]:
        return [found[1] for line in self._lines if (found := label.search(line))]


def _first_name(candidates: list[str]) -> str | None:
    return next((name.strip(" ,，;；") for name in candidates if not _NOT_A_NAME.match(name)), None)
