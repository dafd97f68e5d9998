"""Removal of visit counters and clocks, which change at every visit though the page says the same."""

import re
from collections.abc import Iterator

from longline.text.fold import lower_ascii
from longline.text.han import has_han

# A counter stands apart, under a label that only a site's own counter has. "12,000 visitors" may be the news.
_COUNTER = re.compile(
    r"(?:(?<![^\s|/·•(（\[【。，,；;])|(?<=\d))(?:"
    r"(?:(?:浏览|瀏覽|点击|點擊|阅读|閱讀)(?:总量|次数|次數|人数|人次|[量数數率])?|(?:访问|訪問|查看)(?:次数|次數|量)|人气|在线人数)"
    r" ?(?:[:：(（\[【][\s(（\[【]*)?\d[\d,.]*+ ?(?:人次|[次人万])?"
    r"|(?:views?|viewed|hits|visitor (?:no\.?|number)|(?:view|visit|hit) count(?:er)?) ?[:#(] ?\d[\d,.]*+(?: times)?"
    r"|(?<![\w,.] )(?<![\d,.])\d[\d,.]*+ ?(?:[次人]已?(?:浏览|阅读|点击)|views|hits)"
    r"|[您你]是本?站?的?第 ?\d[\d,]*+ ?位访(?:问者|客)"
    r"|(?:当前时间|现在时间|现在是|今天是|current time|(?:page )?generated (?:at|in|on))"
    r"[\s:：]*\d[\d :./年月日时分秒星期一二三四五六-]*+(?:s(?:econds)?|ms)?"
    r")(?=[)）\]】]|\s*(?:$|[\n\t|/·•])"
    r"|\s*(?:[【\[（(]|分享|打印|字[体号]|收藏|评论|点赞|\w{2,12} ?[:：]|\d{4}[-/.年]))",
    re.IGNORECASE,
)
# The pattern is slow, so it is tried only around these.
_HAN_CUES = "浏览 瀏覽 点击 點擊 阅读 閱讀 访 訪問 查看 人气 在线 时间 现在是 今天是".split()
_CUES = ["view", "hits", "hit count", "visit", "current time", "generated "]
_DIGIT = re.compile(r"\d")
_REACH = 40  # characters around a cue in which a counter is looked for
EDGE_LINES = 3  # at either end of an article, where its byline and its footer stand


def without_edge_counters(text: str) -> str:
    """Remove the counters in an article's first and last lines. One in between is part of its content."""
    blocks = text.split("\n\n")
    if len(blocks) <= 2 * EDGE_LINES:
        return without_counters(text)
    opening, ending = (
        without_counters("\n\n".join(each)) for each in (blocks[:EDGE_LINES], blocks[-EDGE_LINES:])
    )
    return "\n\n".join([opening, *blocks[EDGE_LINES:-EDGE_LINES], ending])


def without_counters(text: str) -> str:
    """Remove the visit counters and clocks from a text."""
    lowered = lower_ascii(text)
    cues = _CUES + _HAN_CUES if has_han(text) else _CUES
    pieces, done = [], 0
    for start, end in sorted(span for cue in cues for span in _counters_near(cue, text, lowered)):
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _counters_near(cue: str, text: str, lowered: str) -> Iterator[tuple[int, int]]:
    at = lowered.find(cue)
    while at >= 0:
        start = max(at - _REACH, 0, text.rfind("\n", max(0, at - _REACH), at) + 1)
        line = text[start : at + 2 * _REACH].partition("\n")[0]
        if _DIGIT.search(line):
            yield from (found.span() for found in _COUNTER.finditer(text, start, start + len(line)))
        at = lowered.find(cue, min(at + _REACH, start + len(line)))
