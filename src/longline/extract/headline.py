"""The search for an article's headline by its place and looks, on a page whose <title> does not give it."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from longline.extract.byline import MAX_LINE_LENGTH
from longline.extract.date_labels import Label, credits_someone, label_of
from longline.extract.layout import Block, size_of
from longline.text.dates import find_date

MIN_HEADLINE_SIZE = 10  # bytes
MAX_LINES_ABOVE = 5  # between a headline and its text: a subtitle, a byline, a row of tools
MAX_LINES = 600  # of a page, among which its headline is looked for
MAX_STYLED = 200  # elements that are read for their class or style
PARAGRAPH_SIZE = 120  # bytes: prose, whatever it ends with

NAMES_A_SITE = re.compile(
    r"(?!.*(?:关于|關於|召开|举行|举办|调研|走访|考察|赴|到访|莅临))\S{2,24}"
    r"(?:网|網|网站|網站|门户|政府|局|厅|廳|委员会|委員會|公司|集团|集團|协会|協會|学会|大学|大學|学院|研究院)"
    r"|(?:[A-Z][\w&.'-]* |of |and ){1,5}(?:Authority|Council|Corporation|Ltd\.?|Inc\.?)|Port of [A-Z]\w+(?: [A-Z]\w+)?"
)
COLUMN_NAME = re.compile(
    r"\w{0,4}(?:动态|動態|新闻|新聞|要闻|要聞|资讯|資訊|快讯|公开|公開|专栏|專欄|消息|法规|法規|详情|詳情|正文)(?:中心|页|頁)?"
    r"|(?:通知|公告|公示|通告|最新|政策|文件|解读|信息|内容|文章|详细|页面?|[栏欄]|[与和及]){1,3}|首[页頁]|[无無][标標][题題]\w{0,2}"
    r"|(?:(?:latest|company|port|press|media|public|our|news) )?(?:news(?:room)?|blog|press|media|releases?|notices?"
    r"|announcements?|articles?|updates|events|details?|cent(?:er|re))(?: (?:and|&) \w+| details?| to mariners)?"
    r"|home(?: ?page)?|untitled(?: \w+)?",
    re.IGNORECASE,
)
_NOT_A_HEADLINE = re.compile(
    r"。|[；;，,:：]$|[a-z]{3}\.$|[>»›→\t|]|[当當]前位置|[您你].{0,3}位置|^[—-]|^\w{0,12}[〔\[（(]\d{4}[〕\]）)]\s*第?\d+\s*[号號]$"
    r"|^[【\[]|^\w{2,5}：\S{0,12}$|字[体号號]|^[一二三四五六七八九十]+、|^第.{1,4}[章条條]"
)
_STYLED = (
    "[class*=tit i], [id*=tit i], [class*=headline i], [class*=biaoti i], [class~=bt], [class$=_bt], "
    "[style*=font-size i], [style*=bold i], font[size], [align=center i]"
)


def find_headline(
    blocks: list[Block], tree: LexborHTMLParser, is_generic: Callable[[str], bool], needs_byline: bool
) -> tuple[str, int] | None:
    """Return the text and block index of the line that stands out over a byline or over the page's text."""
    lines = list(islice(_lines(blocks), MAX_LINES))
    styled: set[str] | None = None
    best, best_score = None, 0.0
    for at, has_byline in _openings(lines, blocks, needs_byline):
        links = 0
        for distance, (index, line) in enumerate(reversed(lines[max(0, at - MAX_LINES_ABOVE) : at])):
            block = blocks[index]
            if _is_paragraph(line) and not block.is_heading:
                break
            links += block.link_size == block.size
            if has_byline and links > 1:
                break  # a menu
            if 2 * block.link_size > block.size and block.size >= 3 * MIN_HEADLINE_SIZE * block.links:
                break  # what follows belongs to an entry in a list
            if block.is_heading and is_generic(line):
                break  # a headline stands under its column's name, not over it
            if block.links or size_of(line) < MIN_HEADLINE_SIZE or len(line) > MAX_LINE_LENGTH:
                continue
            if _NOT_A_HEADLINE.search(line) or _is_byline(line) or is_generic(line):
                continue
            if styled is None:
                styled = _styled_texts(tree)
            looks = 2 * block.is_heading + (block.tag == "h1") or (
                line in block.emphasis or "".join(line.split()) in styled
            )
            is_over_byline = has_byline and distance == 0
            if not looks and (needs_byline or not is_over_byline):
                continue
            # Length tells a headline from the name of a column that stands over it.
            score = 3 * has_byline + min(looks, 1) + looks / 4 + min(size_of(line), 45) / 20 - distance / 4
            if score > best_score:
                best, best_score = (_whole(line, block), index), score
        if best and has_byline:
            break
    return best


def _whole(line: str, block: Block) -> str:
    """Return a headline with its other lines, if it is broken over several."""
    lines = block.text.split("\n")
    if len(block.text) > MAX_LINE_LENGTH or any(_is_byline(each) or _is_paragraph(each) for each in lines):
        return line
    return " ".join(block.text.split())


def _lines(blocks: list[Block]) -> Iterator[tuple[int, str]]:
    for index, block in enumerate(blocks):
        for line in block.text.split("\n", MAX_LINES_ABOVE):
            if line := line.strip():
                yield index, line


def _openings(
    lines: list[tuple[int, str]], blocks: list[Block], needs_byline: bool
) -> Iterator[tuple[int, bool]]:
    """Yield where an article may open, and whether with a byline: up to the page's first paragraphs."""
    paragraphs = 0
    for at, (index, line) in enumerate(lines):
        block = blocks[index]
        if 2 * block.link_size > block.size:
            continue
        if _is_byline(line):
            following = lines[at + 1 : at + 1 + 2 * MAX_LINES_ABOVE]
            if credits_someone(line) or sum(_is_byline(each) for _, each in following) < 2:  # else, a list
                yield at, True
        elif _is_paragraph(line) and not block.is_heading:
            paragraphs += 1
            if paragraphs == 1 and not needs_byline:
                yield at, False
            if paragraphs > 2:
                return


def _is_paragraph(line: str) -> bool:
    return (
        line.endswith("。")
        or (len(line) > PARAGRAPH_SIZE / 4 and line.endswith("."))
        or len(line) > PARAGRAPH_SIZE
    )


def _is_byline(line: str) -> bool:
    if len(line) > MAX_LINE_LENGTH:
        return False
    if not (found := find_date(line)):
        return "：" in line and credits_someone(line) and not _is_paragraph(line)
    before, after = line[: found[1]], line[found[2] :]
    label = label_of(before, after)
    is_bare = sum(map(str.isalpha, before + after)) <= 9 and (before + after).isascii()
    return is_bare or credits_someone(line) if label is Label.NONE else label is not Label.OTHER


def _styled_texts(tree: LexborHTMLParser) -> set[str]:
    """Return, without spaces, the texts of the elements that a class or a style sets off."""
    return {"".join(node.text()[: 10 * MAX_LINE_LENGTH].split()) for node in tree.css(_STYLED)[:MAX_STYLED]}
