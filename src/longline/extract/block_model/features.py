"""The numbers that describe each block to the model, a row for each feature and a column for each block.

Sizes are in UTF-8 bytes, so that they mean much the same in every script.
"""

from collections import Counter

import numpy as np

from longline.extract.block_model.outline import TAGS, Floats, Indexes, Outline, running_totals
from longline.extract.block_model.words import WordWeights, name_words, opening_words
from longline.extract.block_rules import BlockKind, BlockRules
from longline.extract.layout import Layout, Role

WRAPPER_SHARE = 0.9  # of a page's text: the name of a box that holds more says nothing of any block
QUOTE_LENGTH = 40  # characters that a block must share with the page's description
REACHES = (2, 8)  # blocks on either side that count as near

_TAG_CODES = {tag: at for at, tag in enumerate("h1 h2 h3 h4 h5 h6 p li tr pre dd dt figcaption div".split())}
_ENDINGS = {
    mark: at for at, marks in enumerate((".。", "!！\"”)）", "?？", ":：", "…]»→>", "0123456789"), 1) for mark in marks
}
_MARKS = (b"0123456789", bytes(range(65, 91)), b"$\xa3\xac", b",", b".", b":|/")
_CLASSES = bytes(next((at for at, marks in enumerate(_MARKS, 1) if byte in marks), 0) for byte in range(256))


class PageFeatures:
    """A page as the model sees it."""

    def __init__(
        self, layout: Layout, rules: BlockRules, ruled: list[int], headline: int | None, description: str, labels: str = ""
    ) -> None:
        blocks, count = layout.blocks, len(layout.blocks)
        self.texts = texts = [block.text for block in blocks]
        self.outline = Outline(rules.boxes, count)
        copies, first = Counter(texts), dict(zip(reversed(texts), range(count - 1, -1, -1), strict=True))
        quote = description[:QUOTE_LENGTH] if len(description) >= QUOTE_LENGTH else "\0"
        self._own = np.array(
            [
                [block.size for block in blocks],
                [block.link_size for block in blocks],
                [block.links for block in blocks],
                [_TAG_CODES.get(block.tag, len(_TAG_CODES)) for block in blocks],
                [_ENDINGS.get(text[-1], 0) for text in texts],
                [first[text] for text in texts],
                [quote in text for text in texts],
                rules.kinds,
                rules.roles,
                [copies[text] for text in texts],
                [len(block.emphasis) for block in blocks],
                [text.count("\t") for text in texts],
            ],
            float,
        )
        self._at = np.arange(count)
        self.sizes: Floats = self._own[0]
        self.ruled = np.zeros(count)
        self.ruled[ruled] = 1
        self._headline = headline if headline is not None else ruled[0] if ruled else 0
        self._has_headline = headline is not None
        self._pictures = np.bincount([0, *(embed.block for embed in layout.embeds)], minlength=count)[:count]
        kinds, roles = self._own[7:9]
        self.judged: Indexes = np.flatnonzero((roles != Role.MENU) | (kinds == BlockKind.PROSE) | (self.ruled > 0))
        self.openings = [opening_words(texts[index]) for index in self.judged.tolist()]
        subject = {word for text in (texts[self._headline], description) for word in opening_words(text, 300) if len(word) > 3}
        self._shared = np.zeros(count)
        self._shared[self.judged] = [len(subject.intersection(words)) for words in self.openings]
        self.page_words = {"", *(f"/{word}" for word in name_words(labels))}.union(*map(name_words, {name for names in self.outline.names for name in names}))
        letters = np.frombuffer("".join(texts).encode(errors="replace").translate(_CLASSES), np.uint8)
        starts = (self.sizes.cumsum() - self.sizes).astype(np.intp)
        self._marks = np.add.reduceat(letters == np.arange(1, 7, dtype=np.uint8)[:, None], starts, axis=1, dtype=np.int32)
        self.is_telling = self.outline.sums(self.sizes[None])[0] < WRAPPER_SHARE * self.sizes.sum()
        self._heading = np.maximum.accumulate(self._at * (self._own[3] <= _TAG_CODES["h6"]))  # the last so far
        self._section_end = np.searchsorted(self._heading, self._heading, "right")

    def rows(self, weights: WordWeights) -> Floats:
        """Return the features of the judged blocks that need no earlier judgment."""
        outline, at, sizes, count = self.outline, self._at, self.sizes, len(self.sizes)
        _, link_sizes, links, tags, endings, first, quotes, kinds, roles, _, _, _ = self._own
        is_plain, is_copy = roles == Role.PLAIN, first < at
        prose = sizes * (kinds == BlockKind.PROSE)
        plain_prose = prose * is_plain
        openings = np.zeros(count)
        openings[self.judged] = list(map(weights.of_opening, self.openings))
        names = np.array([sum(map(weights.of_name, each)) for each in outline.names]) * self.is_telling
        named = outline.inherited(names)
        hint = chance(named + openings)
        shares = np.array([link_sizes, prose, sizes * self.ruled, sizes * hint, sizes * is_copy])

        sums = outline.sums(np.vstack([sizes, plain_prose, self._pictures, quotes, shares]))
        lengths = outline.ends - outline.starts
        alike = np.bincount(outline.first_alike)[outline.first_alike]
        is_card = (alike > 2) & (lengths > 1)
        holds_headline = (outline.starts <= self._headline) & (self._headline < outline.ends)
        all_prose = plain_prose.sum() + 1
        groups = np.vstack(
            [sums[1] / all_prose, sums[0] / lengths, sums[2] / lengths, sums[4:] / sums[0], lengths, names, alike]
        )
        with_headline = outline.inherited(holds_headline * 1.0)
        prose_before = plain_prose.cumsum() / all_prose
        near = np.array([sizes, link_sizes / sizes, tags, openings, named])
        page = [count, all_prose, sizes @ self.ruled / all_prose, link_sizes.sum() / sizes.sum(), self._has_headline]
        page += [(sizes * is_card[outline.around[0]]).sum() / sizes.sum(), (prose * hint).sum() / all_prose]
        page += weights.of_page(self.page_words)
        styles = outline.styles
        style_count, style_size = np.bincount(styles)[styles], np.bincount(styles, sizes)[styles]
        by_style = [np.bincount(styles, each)[styles] / style_size for each in (sizes * self.ruled, sizes * openings, sizes * self._shared)]
        after = at > self._headline
        more = outline.sums(np.array([self._shared * sizes, self._marks[2], self._marks[0], openings * sizes])) / sums[0]
        rows = [
            *(self._marks / sizes, self._shared, style_count, style_size / style_count, style_size / all_prose, *by_style),
            *((prose_before - prose_before[self._headline]) * all_prose, np.minimum.accumulate(openings * after * (tags < 6))),
            np.minimum.accumulate(named * after) - named,
            more.take(outline.around[:3], axis=1).reshape(-1, count),
            *(sizes, link_sizes / sizes, links, tags, endings, is_copy, self._own[6:], self._pictures),
            *(self.ruled, openings, named, hint, names[outline.innermost], alike[outline.innermost]),
            *(outline.inherited(np.minimum(names, 0)), outline.inherited(is_card * 1.0)),
            outline.inherited((sums[3] > 0) * 1.0) / with_headline,
            *(with_headline / with_headline[self._headline], outline.depths[outline.innermost] - with_headline),
            *(at - self._headline, at / count, prose_before, prose_before - prose_before[self._headline]),
            *(at - self._heading, near[1:4].take(self._heading, axis=1)),
            (outline.tags[outline.innermost] >> np.arange(len(TAGS))[:, None]) & 1,
            (at - outline.starts[outline.around[0]]) / lengths[outline.around[0]],
            groups.take(outline.around, axis=1).reshape(-1, count),
            *(near.take(at - 1, axis=1, mode="clip"), near.take(at + 1, axis=1, mode="clip")),
            *self._nearby(shares[:4]),
            np.broadcast_to(np.array(page)[:, None], (len(page), count)),
        ]
        table = np.vstack(rows, dtype=np.float32).take(self.judged, axis=1)
        return np.copysign(np.log1p(np.abs(table)), table)

    def _nearby(self, amounts: Floats) -> list[Floats]:
        """Return amounts as shares of the text before each block, after it, and under its heading."""
        totals, at = running_totals(np.vstack([self.sizes, amounts])), self._at
        spans = [span for reach in REACHES for span in ((at - reach, at), (at + 1, at + 1 + reach))]
        starts, ends = np.array([*spans, (self._heading, self._section_end)]).swapaxes(0, 1)
        sums = totals.take(ends, axis=1, mode="clip") - totals.take(starts, axis=1, mode="clip")
        return list(sums[1:] / (sums[0] + 1))


def chance(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
