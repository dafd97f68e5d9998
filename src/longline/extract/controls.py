"""The labels by which pagers and query buttons are recognised, in a page's markup and in the browser alike."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

MAX_LABEL_LENGTH = 24  # characters: a longer text is not a control's label
MIN_QUESTIONS = 2  # groups of radio buttons: one may be a list's filter

_NEXT_PAGE = re.compile(r"\W*(?:[下后後]一?[页頁]|next page|older (?:posts|entries))\W*", re.IGNORECASE)
_PREVIOUS_PAGE = re.compile(
    r"\W*(?:[上前]一?[页頁]|prev(?:ious)? page|newer (?:posts|entries))\W*", re.IGNORECASE
)
# These turn a list's pages, but also a slide show's, and lead from one article or month to the next.
_ONWARD = re.compile(r"[>»›→❯]|\W*(?:next|older)\W*", re.IGNORECASE)
_OTHER_TURN = re.compile(r"[>»›→]+|\W*(?:[尾末][页頁]|last|prev(?:ious)?)\W*", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(?:第\s*|page )?(\d{1,3})\s*[页頁]?\W*", re.IGNORECASE)
_LOAD_MORE = re.compile(
    r"\W*(?:(?:点击|點擊|继续|繼續|上拉|下拉)?(?:加[载載]|[显顯]示|查看|展[开開]|[载載]入)更多\w{0,4}|[继繼][续續]加[载載]"
    r"|(?:load|show|view|see) (?:\d+ )?(?:more|older)(?: \w+)?|more (?:news|notices|results|items|posts))\W*",
    re.IGNORECASE,
)
_MORE = re.compile(r"\W*(?:更多|more)\W*", re.IGNORECASE)
_PAGER_NAME = re.compile(
    r"pag(?:er|ing|inat|e-?_?(?:bar|box|nav|list|num|div|link|turn))|laypage|fenye|\bpages?\b", re.IGNORECASE
)

_QUERY = re.compile(
    r"(?:立即|开始|点击)?查[询詢看找](?![并並及和与與后後再])\w{0,4}|\w{0,4}查[询詢]|[筛篩][选選]|query|show|view|display|filter|lookup",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"\W*(?:(?:立即|马上|我要|点击|在线|去)?(?:预[约订]|預[約訂]|[报報]名|[领領]取|申[请請]|[订訂][阅閱购購]|[购購][买買]|[缴繳][费費]|付款|投票|点赞|[抢下]单|签[到收])"
    r"|(?:book|reserve|apply|register|enrol+|join|buy|order|subscribe|vote|claim|pay)(?: now| online)?)\W*",
    re.IGNORECASE,
)
_OPENS_ITEM = re.compile(
    r"\W*(?:查看|详情|查看详情|详细|阅读全文|阅读|view|details?|read(?: more)?|continue reading|open)\W*",
    re.IGNORECASE,
)
_SEARCH = re.compile(r"搜[索寻尋]|[检檢]索|search|find", re.IGNORECASE)
_KEYWORD_FIELD = re.compile(r"^(?:[qsk]|wd|kw|qt|query)$|key|word|search|关键|搜索", re.IGNORECASE)
_PERSONAL_FIELD = re.compile(
    r"pass|pwd|captcha|yzm|(?:v|verify|check|valid)_?code|mail|phone|mobile|验证码", re.IGNORECASE
)


class FormField(NamedTuple):
    """A control that a person sees in a form."""

    name: str  # with its id and placeholder
    type: str


def is_next_page(label: str) -> bool:
    """Return whether a label says "next page" in so many words."""
    return bool(_NEXT_PAGE.fullmatch(label))


def names_a_page(label: str) -> bool:
    """Return whether a label says "next page" or "previous page" in so many words."""
    return bool(_NEXT_PAGE.fullmatch(label) or _PREVIOUS_PAGE.fullmatch(label))


def is_onward(label: str) -> bool:
    """Return whether a label is an arrow or a bare "next", which turns a page only inside a pager."""
    return bool(_ONWARD.fullmatch(label))


def page_number(label: str) -> int | None:
    """Return the number in a label such as "2", "[2]" or "第2页"."""
    return int(found[1]) if (found := _PAGE_NUMBER.fullmatch(label)) else None


def is_pager(label: str) -> bool:
    """Return whether a label reads like any part of a pager, such as "next" or a page number."""
    return len(label) <= MAX_LABEL_LENGTH and _is_pager(label)


@lru_cache(maxsize=4096)  # a site's pages share their menus
def _is_pager(label: str) -> bool:
    return bool(
        _PAGE_NUMBER.fullmatch(label)
        or names_a_page(label)
        or is_onward(label)
        or _OTHER_TURN.fullmatch(label)
    )


def is_load_more(label: str) -> bool:
    return bool(_LOAD_MORE.fullmatch(label))


def is_more(label: str) -> bool:
    """Return whether a label is a bare "more", which may load items, open a menu or lead to the whole list."""
    return bool(_MORE.fullmatch(label))


def opens_item(label: str) -> bool:
    """Return whether a label only offers to open the item beside it, as "Read more" does."""
    return len(label) <= MAX_LABEL_LENGTH and _OPENS_ITEM.fullmatch(label) is not None


def offers_action(label: str) -> bool:
    """Return whether a label offers to do something for the visitor, as "Book now" does."""
    return bool(_ACTION.fullmatch(label))


def is_questionnaire(fields: Sequence[FormField]) -> bool:
    """Return whether a form asks for a person's answers, which its "next page" would send."""
    choices = {each.name.partition(" ")[0] for each in fields if each.type == "radio"}
    return len(choices) >= MIN_QUESTIONS


def asks_for_personal_data(fields: Sequence[FormField]) -> bool:
    """Return whether a form asks who the visitor is, or for what they have to say."""
    return any(
        each.type in ("password", "file", "textarea") or _PERSONAL_FIELD.search(each.name) for each in fields
    )


def names_a_pager(classes: str) -> bool:
    """Return whether an element's class or id calls it a pager."""
    return bool(_PAGER_NAME.search(classes))


def is_query_label(label: str) -> bool:
    label = "".join(label.split())
    return bool(_QUERY.fullmatch(label) or _SEARCH.fullmatch(label))


def is_query_button(label: str, fields: Sequence[FormField]) -> bool:
    """Return whether a button asks its form a question that the form's default values can answer.

    A site's search box has no answer without words, and a form that asks who the visitor is may act.
    """
    if not is_query_label(label := "".join(label.split())):
        return False
    if asks_for_personal_data(fields) or is_questionnaire(fields):
        return False
    typed = [each for each in fields if each.type in ("text", "search", "date", "month", "datetime-local")]
    if len(typed) == 1 and typed[0].type in ("text", "search"):
        is_for_words = typed[0].type == "search" or any(map(_KEYWORD_FIELD.search, typed[0].name.split()))
        return not (is_for_words or (_SEARCH.fullmatch(label) and len(fields) == 1))
    return bool(fields) or bool(_QUERY.fullmatch(label) and not label.isascii())


def label_of(node: LexborNode) -> str:
    """Return what a control says to a person."""
    attributes = node.attributes
    spoken = (attributes.get(name) for name in ("value", "aria-label", "title", "alt"))
    return " ".join((node.text().strip() or next(filter(None, spoken), "")).split())
