"""The syntax of queries. Nothing is a syntax error: what is not understood is text."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

from longline.text.figures import is_one_figure
from longline.text.fold import fold
from longline.text.han import HAN
from longline.text.stopwords import COMMON_WORDS, STOP_WORDS
from longline.text.tokens import prepare

MAX_QUERY_LENGTH = 4096
MAX_FIGURE_WORDS = 5  # as in "+86 (0) 574 5550 0123"
MIN_PASSAGE_WORDS = 30  # a query of so many words, in sentences, was pasted and not composed

# One character for one, so that an exact value keeps its spelling.
LOOK_ALIKES = str.maketrans("“”„「」『』＂－＝＞＜", '""""""""-=><')
# A table's header may be one, as 吞吐量（万吨） and 船名/航次 are.
OPERATOR = r"""\w++(?:[/.%#&'-]\w*+|[(（][^\s()（）:："]*+[)）]\w*+)*+"""
_PART = re.compile(
    r"""(?P<minus>(?<![^\s(（])-(?!\d+(?:\.\d+)?[℃°度%]))?
    (?: (?P<operator>"""
    + OPERATOR
    + r""")[:：](?P<exact>=)?(?P<gap>[ ]?)
        (?: "(?P<quoted_value>[^"]*)"? | (?P<value>[\[{][^\]}]{0,80}[\]}] | [^\s"]+) )
      | "(?P<quoted>[^"]*)"?
      | (?P<bare>[^\s"(（][^\s"]*) )""",
    re.VERBOSE,
)
_GROUP = re.compile(r'"[^"]*"|(?<!\S)(-|-?(\w+)[:：])[(（]([^()（）]*)[)）]')  # or a quote, to pass over
_MEMBER = re.compile(r'"[^"]*"|[^\s"]+')
_OR = ("OR", "ＯＲ", "|", "｜")
_AND = ("AND", "ＡＮＤ")
_NOT = re.compile(
    r'"[^"]*"|(?<![^\s(（])(NOT|ＮＯＴ)(?:\s++-?|(?=[(（"]))(?=[^\s-])'
)  # or a quote, to pass over
_QUOTE = re.compile(r'"[^"]*"')
_PAUSE = re.compile(r"[,.;!?](?:\s|$)|[，。；！？]")
_GRAMMAR = (STOP_WORDS | COMMON_WORDS) - {"and", "or", "but", "not", "us"}
# Two Han characters count as a word, and a figure as none. Compiled when a query first needs it.
_COUNTED_WORD = rf"[{HAN}]{{1,2}}|(?<![^\s{HAN}])[(\"]?[^\W\d{HAN}]++(?![:：\d])"


class Part(NamedTuple):
    """One word, quoted phrase or `operator:value` of a query."""

    text: str
    operator: str = ""
    is_quoted: bool = False
    is_exact: bool = False
    is_excluded: bool = False


def with_filters(filters: Sequence[str], query: str) -> str:
    """Join filters and a query. Filters go first, where a quote that is left open cannot take them in."""
    while filters and (first := _PART.search(query)) and first[0] in (*_OR, *_AND):
        query = query[first.end() :]  # it joined nothing, and must not join the last filter
    return " ".join([*filters, query]).strip()


def with_word(query: str, word: str, operators: Collection[str]) -> str:
    """Return the query with one more word, placed so that no open quote, OR or operator takes it in."""
    query = query.strip()
    wanted = [*split(query, operators), [Part(word)]]
    endings = (f"{query} {word}".strip(), f'{query}" {word}')
    return next((each for each in endings if split(each, operators) == wanted), f"{word} {query}")


def split(text: str, operators: Collection[str]) -> list[list[Part]]:
    """Cut a query into its parts, in order. Those joined by OR share a list. `operators` must be folded."""
    text = text.encode(errors="replace").decode().translate(LOOK_ALIKES)
    groups: list[list[Part]] = []
    joins = False
    for part in _parts(text, operators):
        if part == Part(part.text) and part.text in _OR:
            joins = bool(groups)
        elif part == Part(part.text) and part.text in _AND:
            continue
        elif joins and not (part.is_excluded or groups[-1][0].is_excluded):
            groups[-1].append(part)
            joins = False
        else:
            groups.append([part])
            joins = False
    return groups


def is_passage(text: str) -> bool:
    """Return whether a query is a pasted passage, whose quotes, dashes and colons are its author's."""
    if len(text) < 2 * MIN_PASSAGE_WORDS or not _PAUSE.search(_QUOTE.sub("", text.translate(LOOK_ALIKES))):
        return False
    return len(re.findall(_COUNTED_WORD, text)) >= MIN_PASSAGE_WORDS


def _parts(text: str, operators: Collection[str]) -> list[Part]:
    is_prose, is_in_capitals = is_passage(text), text.isupper() and text.isascii()
    text = _NOT.sub(
        lambda found: "-" if found[1] and not (is_in_capitals and _is_grammar(found)) else found[0], text
    )
    text = _GROUP.sub(lambda found: _distributed(found, operators), text)
    parts, at = [], 0
    while found := _PART.search(text, at):
        is_label = is_prose and found["operator"] and (found["gap"] or text[found.end("operator")] != ":")
        part, at = _part(found, () if is_label else operators)
        parts.append(part)
    return _without_dashes(parts) if is_prose else _with_whole_figures(parts)


def _with_whole_figures(parts: list[Part]) -> list[Part]:
    """Join the words of a date or a long number where a NOT or an OR would take only one of them."""
    if not any(part.is_excluded or part.text in _OR for part in parts):
        return parts
    joined, at = [], 0
    while at < len(parts):
        first = parts[at]
        following = takewhile(lambda part: part == Part(part.text), parts[at + 1 : at + MAX_FIGURE_WORDS])
        words = [
            first.text,
            *(part.text for part in (() if first.operator or first.is_quoted else following)),
        ]
        sizes = range(len(words), 1, -1)
        size = next((size for size in sizes if is_one_figure(prepare(" ".join(words[:size])))), 1)
        joined.append(first._replace(text=" ".join(words[:size])))
        at += size
    return joined


def _is_grammar(found: re.Match[str]) -> bool:
    """Return whether a NOT is a word of a sentence in capitals, as in "DO NOT ANCHOR"."""
    before, after = found.string[: found.start()].split()[-1:], found.string[found.end() :].split()[:1]
    return any(word.lower() in _GRAMMAR for word in before + after)


def _without_dashes(parts: list[Part]) -> list[Part]:
    """Return a passage's parts, in which only filters and what was added at its end still exclude."""
    end = len(parts)
    while end and ((last := parts[end - 1]).is_excluded or last.operator or last.text in _AND):
        if _PAUSE.search(last.text):
            break
        end -= 1
    return [part if part.operator else part._replace(is_excluded=False) for part in parts[:end]] + parts[end:]


def _distributed(found: re.Match[str], operators: Collection[str]) -> str:
    """Rewrite title:(a OR b) as title:a OR title:b, and -(a b) as -a -b."""
    prefix, operator, inside = found.groups()
    if not prefix or (operator and fold(operator) not in operators):
        return found[0]
    return " ".join(each if each in (*_OR, *_AND) else prefix + each for each in _MEMBER.findall(inside))


def _part(found: re.Match[str], operators: Collection[str]) -> tuple[Part, int]:
    is_excluded = bool(found["minus"])
    if found["operator"] is None:
        is_quoted = found["bare"] is None
        return Part(found["quoted" if is_quoted else "bare"], "", is_quoted, False, is_excluded), found.end()
    is_quoted = found["value"] is None
    if (operator := fold(found["operator"])) in operators:
        value = found["quoted_value"] if is_quoted else found["value"]
        value = value if is_quoted or "(" in value else value.rstrip(")）")
        return Part(value, operator, is_quoted, bool(found["exact"]), is_excluded), found.end()
    # Only a colon, as in "10:30" or "通知：封航".
    end = found.start("gap") if found["gap"] or is_quoted or " " in found["value"] else found.end()
    return Part(found.string[found.start("operator") : end], is_excluded=is_excluded), end
