"""Recognition of boilerplate, such as breadcrumbs and footers, by its wording where markup is no help."""

import re

from longline.extract.layout import Block, Box, Role

MAX_LENGTH = 250  # characters: a longer block is a paragraph, whatever it mentions
FOOTER_BLOCKS = 10  # a footer that no markup names is looked for among this many last blocks

# Rules most blocks out at the cost of one search.
_ANY_CUE = re.compile(r"[:：>»/]|打印|字[体号]|are here|article|post")
_LEGAL_CUE = re.compile(r"©|版权|版權|公网|标识码|主办单位|技术支持|ICP")
_LEGAL = re.compile(
    r"版权所有|版權所有|ICP[备证備]|公网安备|网站标识码"
    r"|all rights reserved|copyright\s*(?:©|\(c\)|\d{4})|^©",
    re.IGNORECASE,
)
_CREDIT = re.compile(r"(?:主办单位|技术支持)\s*[:：]")  # as usual in the notice of an event as in a footer
_DISCLAIMER = re.compile(
    r"(?:本网?站|本網站|免责声明).{0,80}?(?:仅供参考|僅供參考|[转轉][载載]|不承担)"
    r"|\bthis (?:web ?)?site\b.{0,120}?(?:information(?:al)? purposes|reference only|be reproduced|no liability)",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(
    r"\W*(?:(?:您|你)?(?:现在|当前|所在)?的?(?:所在)?位置\s*[:：]|首页\s*[>»/]|you are here|[上下]一[篇条]\s*[:：]"
    r"|(?:previous|next) (?:article|post)\b)",
    re.IGNORECASE,
)
_TOOLBAR = re.compile(r"(?:[\W\d_]|字[体号]|[大中小]|打印|关闭|收藏|分享到?|本页|此页|窗口|页面|返回|顶部)++")
_BYLINE = re.compile(
    r"\W*(?:(?:发布|发表|更新)(?:时间|日期)|(?:信息|文章)?来源|作者|责任编辑|(?:浏览|点击|阅读|访问)(?:次数|量|数)?)\s*[:：][^。]*"
)


def role_by_wording(block: Block) -> Role:
    """Return the role that a block's words suggest, which is PLAIN for ordinary text."""
    text = block.text
    if len(text) > MAX_LENGTH or block.tag == "pre" or not _ANY_CUE.search(text):
        return Role.PLAIN
    if _BYLINE.fullmatch(text):
        return Role.ASIDE
    is_toolbar = "\t" not in text and _TOOLBAR.fullmatch(text) and re.search("打印|字[体号]", text)
    return Role.MENU if is_toolbar or _NAVIGATION.match(text) else Role.PLAIN


def mark_small_print(blocks: list[Block], boxes: list[Box], headline: int | None, roles: list[Role]) -> None:
    """Raise the roles of legal notices, of the unnamed footer around them, and of a closing disclaimer.

    Only a footer's notice counts as a menu. The same words elsewhere may be the page's own, and stay findable.
    """
    earliest = max(len(blocks) - FOOTER_BLOCKS, 1 if headline is None else headline + 1)
    notices = [
        at
        for at, block in enumerate(blocks)
        if _is_legal_notice(block) and roles[at] is not Role.MENU and at != headline
    ]
    closing = [box for box in boxes if box.start >= earliest] if notices else []
    for at in notices:
        if roles[at] is Role.PLAIN and (footer := _footer_around(at, blocks, closing)):
            roles[footer.start : footer.end] = [
                max(role, Role.ASIDE) for role in roles[footer.start : footer.end]
            ]
    for at in notices:
        if roles[at] is Role.ASIDE:
            roles[at] = Role.MENU
        elif _LEGAL.search(blocks[at].text) and not _is_in_running_text(at, blocks):
            roles[at] = Role.ASIDE
    last = next((at for at in reversed(range(earliest, len(blocks))) if roles[at] is Role.PLAIN), None)
    if last is not None and _DISCLAIMER.search(blocks[last].text, 0, MAX_LENGTH):
        body = range(0 if headline is None else headline + 1, last)
        if any(roles[at] is Role.PLAIN and not blocks[at].link_size for at in body):
            roles[last] = Role.ASIDE


def _is_legal_notice(block: Block) -> bool:
    """Return whether a block reads like a footer's copyright or registration line.

    One that goes on for several clauses is more likely the page's own text.
    """
    text = block.text
    if len(text) > MAX_LENGTH or block.tag == "pre":
        return False
    if not ("ight" in text or "IGHT" in text or (not text.isascii() and _LEGAL_CUE.search(text))):
        return False
    return bool(_LEGAL.search(text) or _CREDIT.search(text)) and text.count("，") < 2


def _ends_a_sentence(block: Block) -> bool:
    return block.text.endswith(("。", "！", "？", ".", "!", "?"))


def _is_in_running_text(at: int, blocks: list[Block]) -> bool:
    """Return whether a sentence of the same kind of element follows a block."""
    following = blocks[at + 1 : at + 2]
    return any(
        each.tag == blocks[at].tag and _ends_a_sentence(each) and not _is_legal_notice(each)
        for each in following
    )


def _footer_around(at: int, blocks: list[Block], closing: list[Box]) -> Box | None:
    """Return the short box that ends the page with a legal notice and the address beside it."""
    around = (box for box in closing if box.start <= at < box.end)
    box = next((box for box in around if not any(map(_ends_a_sentence, blocks[box.start : at]))), None)
    if box is None:
        return None
    if not any(_LEGAL.search(block.text) for block in blocks[box.start : box.end]):
        is_continued = (
            box.end < len(blocks) and blocks[box.end].tag == box.tag and _is_legal_notice(blocks[box.end])
        )
        return box if is_continued else None
    is_last_line = box.tag in ("p", "li", "tr") and box.parent is not None and box.parent.tag != "body"
    is_own = box.end - box.start == 1 and (is_last_line or _is_in_running_text(at, blocks))
    return None if is_own else box
