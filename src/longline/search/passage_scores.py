"""What a match gains for defining the name that was asked for, and for having the query's words together.

Both multiply its score, so matches that gain alike keep their order.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Tokens, Worth
from longline.index.protocol import Snapshot
from longline.search.query import Query
from longline.text.definitions import Strength, is_code, name_key, plain_name
from longline.text.han import is_han
from longline.text.tokens import Run

RESCORED = 30  # of the best matches: reading the positions of all would cost more than the search
MAX_NEAR_WORDS = 6  # of a query
MAX_SPELLINGS = 2  # of each word
# The share of its score that a match gains if the words lie within so many tokens: a phrase, a row or a
# paragraph, and a section. The shares add up.
NEARNESS = {8: 0.5, 40: 1.5, 200: 1.0}
DEFINING = {Strength.LIKELY: 0.5, Strength.MEMBER: 2.0, Strength.CERTAIN: 4.0}
CODE_FACTOR = 4  # on those shares, for a name that can mean nothing but what is defined
TITLE_SHARE = 0.6  # of the highest of those shares, for a title that has a query of one word


def passage_shares(
    index: Snapshot, query: Query, names: Sequence[str], pages: Iterator[int], partial: bool
) -> dict[int, dict[str, float]]:
    """Return the shares of their scores that matches gain, by place in `pages` and reason. The best come first."""
    best = list(islice(pages, RESCORED))
    if len(best) < 2:
        return {}
    gains = {"together": {} if partial else _together(index, query, best)}
    if defined := [name for name in names if _is_defined(index, name)]:
        best += pages  # a definition may be far down, in a long page
        gains["definition"] = _defining(index, query, defined, best)
    return {
        place: shares
        for place, page in enumerate(best if any(gains.values()) else ())
        if (shares := {reason: each[page] for reason, each in gains.items() if page in each})
    }


def _is_defined(index: Snapshot, name: str) -> bool:
    return index.frequency(fields.TAGS, name_key(plain_name(name), Strength.LIKELY)) > 0


def _defining(index: Snapshot, query: Query, names: Sequence[str], pages: Sequence[int]) -> dict[int, float]:
    definitions = [
        Worth(
            Tokens(fields.TAGS, (name_key(plain_name(name), strength),)),
            share * (CODE_FACTOR if strength > Strength.LIKELY and is_code(name) else 1),
        )
        for name in names
        for strength, share in DEFINING.items()
    ]
    gains = index.best(Group(all_of=[PageIds(pages)], any_of=definitions), len(pages))
    is_only_code = len(query.words) == 1 and any(map(is_code, names))
    if gains and query.sequence and not is_only_code:
        # A page that has the words in its title is about them as a whole, so it gains too.
        titled = Group(all_of=[PageIds(pages[:RESCORED]), Tokens("title", query.sequence)])
        gain = (TITLE_SHARE if len(query.words) == 1 else 1) * max(gains.values())
        gains |= {page: max(gain, gains.get(page, 0.0)) for page in index.best(titled, RESCORED)}
    return gains


def _together(index: Snapshot, query: Query, pages: Sequence[int]) -> dict[int, float]:
    spelled = (list(_spellings(each))[:MAX_SPELLINGS] for each in (*query.words, *query.required))
    words = [each for each in spelled if each][:MAX_NEAR_WORDS]
    if len(words) < 2:
        return {}
    pairs = list(pairwise([*words, words[0]] if len(words) > 2 else words))
    shares, near = dict[int, float](), pages
    for reach, share in sorted(NEARNESS.items(), reverse=True):  # few pages are left for the shorter reaches
        within = Group(all_of=[PageIds(near), *(_near(one, other, reach) for one, other in pairs)])
        if not (near := list(index.best(within, len(near)))):
            break
        shares |= {page: shares.get(page, 0.0) + share for page in near}
    return shares


def _near(one: list[Run], other: list[Run], reach: int) -> Clause:
    """Return the clause for two words within `reach` tokens of each other, in either order and any spelling.

    The backends agree on the slop of two tokens only, so the words' first tokens are paired, and their last.
    """
    options = []
    for left in one:
        for right in other:
            ends = dict.fromkeys([(left[0], right[0]), (left[-1], right[-1])])
            near = [Tokens(fields.TEXT, pair, slop=reach + len(left)) for pair in ends if pair[0] != pair[1]]
            options.append(near[0] if len(near) == 1 else Group(all_of=near))
    return options[0] if len(options) == 1 else Group(any_of=options)


def _spellings(clause: Clause) -> Iterator[Run]:
    """Yield the runs of tokens by which a word's clause matches. A filter has none."""
    match clause:
        case Tokens(fields.TEXT, run):
            yield run
        case Tokens(fields.PAIRS, (pair,)) if is_han(pair):
            yield tuple(pair)
        case Group(all_of=[*_, last]):  # what comes before it only rules documents out sooner
            yield from _spellings(last)
        case Group(any_of=options):
            for option in options:
                yield from _spellings(option)
