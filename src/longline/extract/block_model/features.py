"""The numbers that describe each block to the model. Any change to them needs the model to be trained again."""

from collections import Counter
from itertools import chain

import numpy as np

from longline.extract.block_model.outline import TAGS, Floats, Indexes, Outline, running_totals
from longline.extract.block_model.words import WordWeights, opening_words
from longline.extract.block_rules import BlockKind, BlockRules
from longline.extract.layout import Layout, Role

WRAPPER_SHARE = 0.9  # of a page's text: the name of a box that holds more says nothing of any block
QUOTE_LENGTH = 40  # characters that a block must share with the page's description
SUBJECT_LENGTH = 300  # characters of the headline and of the description that give the page's subject
MIN_SUBJECT_WORD = 4  # letters
MIN_CARDS = 3  # sibling boxes of one style that make a grid or a thread
REACHES = (2, 8)  # blocks on either side that count as near

_BLOCK_TAGS = "h1 h2 h3 h4 h5 h6 p li tr pre dd dt figcaption div".split()
_TAG_CODES = {tag: at for at, tag in enumerate(_BLOCK_TAGS)}
_LAST_MARKS = (".。", '!！"”)）', "?？", ":：", "…]»→>", "0123456789")
_ENDINGS = {mark: at for at, marks in enumerate(_LAST_MARKS, 1) for mark in marks}


def chance(odds: Floats) -> Floats:
    """Return the probabilities that log-odds stand for."""
    return 0.5 + 0.5 * np.tanh(odds / 2)


class PageFeatures:
    """A page as the model sees it. Each array has a value for every block, unless it says otherwise."""

    def __init__(
        self, layout: Layout, rules: BlockRules, core: list[int], headline: int | None, description: str
    ) -> None:
        blocks, count = layout.blocks, len(layout.blocks)
        self.texts = texts = [block.text for block in blocks]
        copies, first = Counter(texts), dict(zip(reversed(texts), reversed(range(count)), strict=True))
        quote = description[:QUOTE_LENGTH] if len(description) >= QUOTE_LENGTH else "\0"
        columns = chain(
            [block.size for block in blocks],
            [block.link_size for block in blocks],
            map(first.__getitem__, texts),
            rules.kinds,
            rules.roles,
            [_TAG_CODES.get(block.tag, len(_TAG_CODES)) for block in blocks],
            [quote in text for text in texts],
            [block.links for block in blocks],
            [_ENDINGS.get(text[-1], 0) for text in texts],
            ["\t" in text for text in texts],
            map(copies.__getitem__, texts),
        )
        table = np.fromiter(columns, np.intp).reshape(-1, count).astype(float)
        self.sizes, self._link_sizes, first_copies, kinds, roles, self._tags, self._quotes = table[:7]
        self._own = table[3:]
        self._at = np.arange(count)
        self._is_copy = first_copies < self._at
        self._prose = self.sizes * (kinds == BlockKind.PROSE.value)
        self._plain_prose = self._prose * (roles == Role.PLAIN.value)
        self._all_prose = self._plain_prose.sum() + 1
        self._pictures = np.bincount([0, *(embed.block for embed in layout.embeds)], minlength=count)[:count]
        self.ruled = np.zeros(count)
        self.ruled[core] = 1
        self._has_headline = headline is not None
        self._headline = headline if headline is not None else core[0] if core else 0
        # The last heading so far.
        self._heading = np.maximum.accumulate(self._at * (self._tags <= _TAG_CODES["h6"]))

        # Menus are most of a page's blocks, and need no judging.
        is_judged = (roles != Role.MENU.value) + self._prose + self.ruled > 0
        self.judged: Indexes = np.flatnonzero(is_judged)
        self.outline = Outline(rules.boxes, is_judged)
        self.openings = [opening_words(texts[index]) for index in self.judged.tolist()]  # by judged block
        said = opening_words(texts[self._headline], SUBJECT_LENGTH) + opening_words(
            description, SUBJECT_LENGTH
        )
        subject = {word for word in said if len(word) >= MIN_SUBJECT_WORD}
        self._on_subject = np.zeros(count)
        self._on_subject[self.judged] = list(map(len, map(subject.intersection, self.openings)))
        self._group_sizes = self.outline.sums(self.sizes[None])[0]
        self.is_telling = self._group_sizes < WRAPPER_SHARE * self.sizes.sum()  # by group

    def rows(self, weights: WordWeights) -> Floats:
        """Return a row for each feature with a column for each judged block, on a logarithmic scale."""
        outline, sizes = self.outline, self.sizes
        openings = np.zeros(len(sizes))
        openings[self.judged] = weights.of_openings(self.openings)
        names = np.bincount(outline.owners, list(map(weights.of_name, outline.names)), len(outline.starts))
        names = names * self.is_telling
        named = outline.inherited(names)
        hint = chance(named + openings)
        amounts = np.array([self._link_sizes, self._prose, sizes * self.ruled, sizes * hint])
        wording = np.array([sizes * openings, sizes * self._on_subject])
        traits = np.array([self._link_sizes / sizes, self._tags, openings, sizes, named])
        of_page = [len(sizes), self._all_prose, self._has_headline, self._link_sizes.sum() / sizes.sum()]
        of_page += [sizes @ self.ruled / self._all_prose, self._prose @ hint / self._all_prose]
        rows = [
            *(self._own, traits, self._is_copy, self._pictures, self.ruled, self._on_subject, hint),
            traits.take(self._at - 1, axis=1, mode="clip"),
            traits.take(self._at + 1, axis=1, mode="clip"),
            traits[:3].take(self._heading, axis=1),
            *self._position(openings, named),
            *self._surroundings(names, np.vstack([amounts, wording, sizes * self._is_copy])),
            *self._of_one_style([amounts[2], *wording]),
            *self._nearby(amounts),
            np.array(of_page)[:, None].repeat(len(sizes), axis=1),
        ]
        table = np.vstack(rows, dtype=np.float32).take(self.judged, axis=1)
        scaled: Floats = np.copysign(np.log1p(np.abs(table)), table)
        return scaled

    def _position(self, openings: Floats, named: Floats) -> list[Floats]:
        """Return how far each block is from the headline, and what has come between them."""
        outline, at, headline = self.outline, self._at, self._headline
        shared_boxes = outline.inherited(((outline.starts <= headline) & (headline < outline.ends)) * 1.0)
        quoting_boxes = outline.inherited((outline.sums(self._quotes[None])[0] > 0) * 1.0)
        prose_before = self._plain_prose.cumsum()
        prose_between = prose_before - prose_before[headline]
        is_after = at > headline
        return [
            *(shared_boxes / shared_boxes[headline], outline.depths[outline.innermost] - shared_boxes),
            *(quoting_boxes / shared_boxes, at - headline, at / len(at), at - self._heading),
            *(prose_before / self._all_prose, prose_between, prose_between / self._all_prose),
            np.minimum.accumulate(openings * is_after * (self._heading == at)),  # such as "Related posts"
            np.minimum.accumulate(named * is_after) - named,
        ]

    def _surroundings(self, names: Floats, amounts: Floats) -> list[Floats]:
        """Return what the boxes around each block are called, and what they hold."""
        outline, own, run = self.outline, self.outline.innermost, self.outline.around[0]
        sums = outline.sums(np.vstack([self._plain_prose, self._pictures, amounts]))
        lengths = outline.ends - outline.starts
        alike = outline.alike
        cards = outline.inherited(((alike >= MIN_CARDS) & (lengths > 1)) * 1.0)
        densities = [sums[0] / self._all_prose, sums[1] / lengths, sums[2:] / self._group_sizes]
        groups = np.vstack([*densities, self._group_sizes / lengths, lengths, names, alike])
        return [
            *(names[own], alike[own], cards, outline.inherited(np.minimum(names, 0))),
            np.full(len(own), self.sizes @ (cards > 0) / self.sizes.sum()),
            (outline.tags[own] >> np.arange(len(TAGS))[:, None]) & 1,
            (self._at - outline.starts[run]) / lengths[run],
            groups.take(outline.around, axis=1).reshape(-1, len(own)),
        ]

    def _of_one_style(self, amounts: list[Floats]) -> list[Floats]:
        """Return the number and size of the blocks styled like each, and the amounts as shares of their text."""
        styles = self.outline.styles
        count, size = np.bincount(styles)[styles], np.bincount(styles, self.sizes)[styles]
        shares = (np.bincount(styles, amount)[styles] / size for amount in amounts)
        return [count, size / count, size / self._all_prose, *shares]

    def _nearby(self, amounts: Floats) -> list[Floats]:
        """Return amounts as shares of the text before each block, after it, and under its heading."""
        totals, at = running_totals(np.vstack([self.sizes, amounts])), self._at
        spans = [span for reach in REACHES for span in ((at - reach, at), (at + 1, at + 1 + reach))]
        section = (self._heading, np.searchsorted(self._heading, self._heading, "right"))
        starts, ends = np.array([*spans, section]).swapaxes(0, 1)
        sums = totals.take(ends, axis=1, mode="clip") - totals.take(starts, axis=1, mode="clip")
        return list(sums[1:] / (sums[0] + 1))
