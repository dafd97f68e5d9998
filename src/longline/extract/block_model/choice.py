"""The choice of the main text from each block's chance of belonging to it."""

from itertools import pairwise

import numpy as np

from longline.extract.block_model.features import PageFeatures
from longline.extract.block_model.outline import Floats
from longline.extract.block_rules import RUNNING_TEXT, BlockRules
from longline.extract.layout import Block, Role


def choose(page: PageFeatures, chances: Floats, blocks: list[Block], rules: BlockRules) -> list[int]:
    """Return the indexes of the main text's blocks, with no table or running text left in pieces."""
    chances[[at for at in rules.other_headlines() if not page.ruled[at]]] = 0
    chosen = likeliest(chances, page.sizes)
    chosen |= rules.rest_of_tables(chosen, np.flatnonzero(page.ruled).tolist())
    return sorted(chosen | _gaps(chosen, page, blocks, rules))


def likeliest(chances: Floats, sizes: Floats) -> set[int]:
    """Return the indexes of the blocks that together have the best expected F1."""
    order = np.argsort(-chances, kind="stable")
    right = (chances * sizes)[order].cumsum()
    count = (right / (sizes[order].cumsum() + right[-1])).argmax() + 1
    return set(order[:count].tolist())


def _gaps(chosen: set[int], page: PageFeatures, blocks: list[Block], rules: BlockRules) -> set[int]:
    """Return the lines that stand between chosen blocks, in the same run of text or in a list that is part of it."""
    runs, parents = page.outline.around[0].tolist(), page.outline.parents.tolist()
    found = set()
    for before, after in pairwise(sorted(chosen)):
        beside = (runs[before], runs[after])
        for at in range(before + 1, after):
            block, run = blocks[at], runs[at]
            if rules.roles[at] is not Role.PLAIN or block.tag not in RUNNING_TEXT:
                continue
            is_listed = block.tag == "li" and block.link_size < block.size and parents[run] in beside
            if is_listed or (run in beside and (page.ruled[at] or beside[0] == beside[1])):
                found.add(at)
    return found
