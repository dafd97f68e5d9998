"""What a title tells: whether it is a rule's, the names by which the rule is cited, and any status in it."""

import re
from typing import NamedTuple

from longline.text.han import has_han
from longline.validity.facts import Citation, Number, Role, Status
from longline.validity.labels import status_of
from longline.validity.lines import Line
from longline.validity.numbers import Found, numbers_in

MIN_NAME = 4  # characters: a shorter name, such as 公告, tells no rule from another

RULE_KINDS = "办法|规定|条例|细则|规则|规程|规范|标准|章程|准则|守则|制度|指引|指南|要点|预案|方案|措施|费率表|费目表|法"
CHINESE_KINDS = f"{RULE_KINDS}|通知|公告|通告|决定|意见|批复|目录|清单|令|函"
ENGLISH_KINDS = frozenset(
    "act bye-laws byelaw byelaws by-laws bylaw bylaws circular code conditions direction directions directive "
    "guidance guidelines instruction instructions notice order ordinance policy procedure procedures regulation "
    "regulations resolution rule rules schedule standard tariff terms charges dues".split()
)
ENGLISH_KIND = f"(?:{'|'.join(sorted(ENGLISH_KINDS, reverse=True))})"

_ASIDE = re.compile(r"[(\[【〔]([^()\[\]【】〔〕]{1,40})[)\]】〕]")
_PREFIX = re.compile(r"^([^:-]{2,12}?) ?(?::|- )")
_SUFFIX = re.compile(r"(?: -|--|_|:) ?([^:_-]{2,12})$")
_DRAFT_WORDS = "征求意见稿?|草案|送审稿|讨论稿|报批稿|审议稿|公示稿"
_EDITION = re.compile(
    rf"\([^()]{{0,10}}(?:{_DRAFT_WORDS}|修[订正改]|全文|\d年?版)[^()]{{0,6}}\)|(?:修订)?(?:{_DRAFT_WORDS})$"
)
_CHINESE_DRAFT = re.compile(rf"(?:{_DRAFT_WORDS})(?:[)》\]】]|$|的(?:通知|公告|函))")
_ASKS_FOR_COMMENT = re.compile(r"征[求集询].{0,80}(?:意见|建议)")
_CHINESE_RULE = re.compile(rf"(?:{CHINESE_KINDS}|清理结果)(?<![方做说看想玩用手疗算书司执违合依无写]法)》?$")
_CONSULTATION = re.compile(rf"(?:{RULE_KINDS}|通知|通告|意见)[(》].{{0,40}}(?:意见|建议)$")
_COMMENTARY = re.compile(
    r"解读|问答|答记者问|图解|一图|解析|发布会|说明[)》]?$|(?:采纳|反馈|征集|意见的?)(?:情况|结果)|反馈$"
    r"|\b(?:faqs?|explained|explanatory|q&a|press release|what|how|why|responses?|outcome|summary of|your)\b"
)
_COLUMN = re.compile(
    r"(?:通知|公告|公示|通告|政策|法规|法律|规章|制度|标准|规范|最新|部门|其他|[与和及])+"
    r"|[a-z ]*\b(?:circulars|notices(?: to \w+)?|bulletins)(?: \d{4})?"
)
_NEWS = re.compile(
    r"^[^《]*(?:出台|[发公颁]布|印发|通过|审议|学习|拟|将)|[!?]"
    r"|\b(?:announces|publishes|issues|plans|introduces|adopts|approves|proposes|launches|"
    r"raises|cuts|hikes|updates|revises|unveils|lifts|says|will|new|to be)\b"
)
# A ship has a draft too, so the word must lead up to a kind of rule, and not to a measure of depth.
_ENGLISH_DRAFT = re.compile(
    r"(?:^|\b(?:on|of|the|final|revised) |[:-] )(?:draft|proposed)"
    r"(?! (?:limit|restric|survey|mark|read|requir|declar|and|of|at|for|in|report|clear|allow|increas|reduc|chang|control))"
    rf"(?: [\w'()-]+){{0,7}} {ENGLISH_KIND}\b|\bconsultation (?:draft|on|paper)|^consultation:|\bdraft for (?:consul|comment)"
    r"|\bproposed rulemaking"
)
_ABOUT_DEPTH = re.compile(r"\b(?:max(?:imum)?|air|deep|vessel|ship)'?s? draft|\bdraught|under.?keel")
_ENGLISH_RULE = re.compile(
    rf"\b{ENGLISH_KIND}(?:,? \d{{4}}(?:[/-]\d+)?)?(?:$| ?[:,|-]| (?:to mariners|of|for|on|relating)\b)"
)
_ISSUES = re.compile(
    rf"(?:修订|重新)?(?:印发|[发公颁]布)(?:实施)?[《〈<]?(?P<name>[^《》〈〉]{{2,80}}(?:{RULE_KINDS})(?:\(.{{2,8}}\))?)[》〉>]?的"
)
_EDITION_YEAR = re.compile(r"\(((?:19|20)\d\d)年?(?:版|修[订正改])")
_YEAR_IN_NAME = re.compile(r"(?<=[a-z])(?:19|20)\d\d(?:\d\d){0,2}$")
_QUOTED = re.compile(r"《([^《》]{2,150})》")
_ISSUING = re.compile(r"印发|[发公颁]布|^《[^《》]+》$|令")
_REPEALS = re.compile(r"废止|失效|清理|停止执行|撤销|\b(?:cancellation|revocation|withdrawal|repeal) of\b")
_PASSING = re.compile(
    r"临时|封[港航闭]|[禁停]航|管制|暂停|恢复|期间|演习|\b(?:temporary|closure|closed|works|dredging)\b|\(t\)"
)
_REFERS = re.compile(r"关于|《|\b(?:to|on|under|about|re|amend\w*|cancel\w*|\w+(?:tion|al|eal) of)\b")
_JURISDICTION = re.compile(r"中华人民共和国|[^省市县]{2,7}(?<![城超本全上我])(?:省|市|县|自治区)|上海市")


class Title(NamedTuple):
    """What a title says of its document."""

    role: Role | None  # None if it is neither a rule's title nor plainly that of a report on one
    names: tuple[str, ...] = ()
    issuer: str = ""
    number: Number | None = None
    status: Status | None = None
    is_temporary: bool = False


def read_title(line: Line) -> Title:
    """Return what a title says of its document."""
    is_commentary = _COMMENTARY.search(line.folded) and not line.folded.endswith(("通知", "办法"))
    is_column = _COLUMN.fullmatch(line.folded) and line.folded not in ("通知", "公告", "通告")
    if (is_commentary and not _leads(line)) or is_column:
        return Title("report")
    line, status = _without_status(line)
    found = _own_number(line)
    text = _without_number(line.folded, found)
    bare = _ASIDE.sub("", text).strip()
    if has_han(bare):
        is_rule = bool(_CHINESE_RULE.search(_EDITION.sub("", bare).strip()) or _CONSULTATION.search(text))
        asks = _ASKS_FOR_COMMENT.search(text) and re.search(rf"《|{RULE_KINDS}", text)
        is_draft = bool(asks or _CHINESE_DRAFT.search(text))
    else:
        is_draft = bool(_ENGLISH_DRAFT.search(line.folded)) and not _ABOUT_DEPTH.search(text)
        is_rule = bool(_ENGLISH_RULE.search(bare))
    if not found and not (is_rule and ("关于" in bare or not _NEWS.search(bare))):
        return Title(None, tuple(filter(None, [cited_title(text).name])), status=status)
    role: Role = "forwarder" if "转发" in text else "repealer" if _is_repealer(bare) else "rule"
    # In "Westhaven Tariff No. 4: Wharfage", the words before the number name the issuer.
    before_number = line.folded[: found.start] if found and not has_han(text) else ""
    issuer = _letters(before_number) if before_number.replace(" ", "").isalpha() else ""
    subject = text.removeprefix(before_number.strip()) if issuer else text
    own = cited_title(subject)
    names = [own.name, *(_issued_names(subject, is_draft) if role == "rule" else ())]
    return Title(
        role,
        tuple(dict.fromkeys(filter(None, names))),
        own.issuer or issuer,
        found.number if found else None,
        "draft" if is_draft else status,
        bool(_PASSING.search(text)) and not re.search(RULE_KINDS, text),
    )


def cited_title(folded: str) -> Citation:
    """Return a title in the form in which titles are compared, with the issuer before its 关于 set apart."""
    text = _EDITION.sub(
        "", folded.strip("《》 ") if folded.count("《") == 1 == folded.startswith("《") else folded
    )
    issuer, about, subject = text.partition("关于")
    if not about or "《" in issuer:
        issuer, subject = "", re.sub(r"^.{0,40}?\b(?:draft|proposed) |^the ", "", text)
    elif issuing := _ISSUES.match(subject):
        subject = issuing["name"]  # a rule is cited by its own title and by its notice's alike
    else:
        subject = about + subject
    name, edition = _letters(subject), _EDITION_YEAR.search(folded)
    return Citation(
        None, name if len(name) >= MIN_NAME else "", _letters(issuer), int(edition[1]) if edition else None
    )


def names_jurisdiction(name: str) -> bool:
    """Return whether a name says where it applies, so that no other issuer's rule has it."""
    return not name.startswith("关于") and bool(_JURISDICTION.match(name))


def _is_repealer(title: str) -> bool:
    """Return whether a title is that of a repeal. 航道清理办法 is a rule about clearing channels."""
    return bool(_REPEALS.search(title)) and not re.search(
        rf"^(?!.*(?:废止|失效)).*(?:{RULE_KINDS})(?:》?的通知)?$", title
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _leads(line: Line) -> bool:
    """Return whether an English title opens with a number, which makes the rest its subject."""
    return line.folded.isascii() and any(not found.start for found in numbers_in(line))


def _without_status(line: Line) -> tuple[Line, Status | None]:
    for found in (found for pattern in (_ASIDE, _PREFIX, _SUFFIX) for found in pattern.finditer(line.folded)):
        status = status_of(found[1].strip())
        # "(修订)" names an edition, and "Draft: 9 m" a depth.
        is_bracketed = found.re is _ASIDE and "修" not in found[0]
        is_stamped = status == "draft" and ":" not in found[0]
        if status in ("repealed", "in-force") or is_stamped or (status and is_bracketed):
            return Line(*(text[: found.start()] + text[found.end() :] for text in line)).stripped(), status
    return line, None


def _own_number(line: Line) -> Found | None:
    """Return the number in a title, unless it is that of another rule, which the title is about."""
    for found in numbers_in(line):
        before, after = line.folded[: found.start], line.folded[found.end :]
        if not _REFERS.search(before) and not after.startswith(("文", "的")):
            return found
        is_appended = not after.strip(")] ") and re.search(r"[(\[ -]$|通知$|公告$", before)
        if is_appended and not (_REPEALS.search(before) and before.rstrip("( ").endswith(("》", " of"))):
            return found if before.endswith(("(", "[", "- ")) or has_han(before) else None
    return None


def _without_number(text: str, found: Found | None) -> str:
    if not found:
        return text
    before, after = text[: found.start].rstrip("([ -"), text[found.end :].lstrip(")] :-")
    is_bracketed = after.startswith("(") and after.endswith(")")
    return f"{before} {after[1:-1] if is_bracketed else after}".strip()


def _issued_names(text: str, is_draft: bool) -> list[str]:
    """Return a title's other names: that of the one rule which it quotes and issues, or its own without a year."""
    quoted = _QUOTED.findall(text)
    if len(quoted) == 1 and (is_draft or _ISSUING.search(_QUOTED.sub("《_》", text))) and "》等" not in text:
        return [cited_title(quoted[0]).name]
    # "Port Tariff 2025" is a later version of "Port Tariff 2023".
    return [_YEAR_IN_NAME.sub("", cited_title(text).name)]
