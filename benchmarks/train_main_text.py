"""Train the model that chooses a page's main text, and write it into the package.

    python -m benchmarks.train_main_text DATA/pages-en

The pages are the development split of WCXB (Foley 2026, CC BY 4.0). The sites that `benchmarks.main_text` holds out
are left out. The network learns from what the words' weights say of sites that they have not seen, as in use.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special
from selectolax.lexbor import LexborHTMLParser

from benchmarks.main_text import english_pages, is_held_out, site_number, words
from longline.extract.block_model import model
from longline.extract.block_model.features import PageFeatures
from longline.extract.block_model.model import Model, Network, Scale
from longline.extract.block_model.words import WordWeights
from longline.extract.block_rules import BlockRules
from longline.extract.layout import lay_out, name_words
from longline.extract.metadata import Metadata
from longline.extract.title import choose_title

FOLDS = 4
MIN_BLOCKS = 10
GRAM = 3  # words in a row that must be in the expected text
MIN_SITES = 8  # that use a word, for it to get a weight
WORD_PENALTY = 0.5
NETWORKS = 3  # trained apart and averaged
HIDDEN_UNITS = 32
EPOCHS = 14
BATCH_PAGES = 8
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.6
DROPOUT = 0.2


@dataclass
class Example:
    """A page, with the label and the weight of each of its judged blocks."""

    site: int
    page: PageFeatures
    labels: np.ndarray
    weights: np.ndarray

    @property
    def fold(self):
        return self.site // 3 % FOLDS


def grams(tokens):
    return list(zip(*(tokens[at:] for at in range(GRAM)), strict=False))


def shares_expected(texts, expected):
    """Return the share of each text that is in the expected one. Copies share what they match."""
    wanted = Counter(grams(words(expected)))
    lines = Counter(tuple(words(line)) for line in expected.splitlines())
    blocks = [tuple(words(text)) for text in texts]
    stream = grams([word for block in blocks for word in block])
    shown, copies = Counter(stream), Counter(blocks)
    matched = np.pad([min(1, wanted[gram] / shown[gram]) for gram in stream], GRAM - 1)
    covered = np.lib.stride_tricks.sliding_window_view(matched, GRAM).max(axis=1)
    shares, at = [], 0
    for block in blocks:
        share = covered[at : at + len(block)].mean() if block else 0
        shares.append(max(share, min(1, lines[block] / copies[block])) if block else 0)
        at += len(block)
    return np.array(shares)


def example(row, layout, headline, description):
    rules = BlockRules(layout, headline)
    page = PageFeatures(layout, rules, rules.main_text(), headline, description)
    labels = shares_expected(page.texts, row["text"])[page.judged]
    # Each page counts alike, and a block by how far it can move the page's F1.
    weights = np.minimum((page.sizes[page.judged] + 10) / (len(row["text"].encode()) + 500), 0.2)
    weights /= max(1, weights.sum() / 3)
    is_found = labels @ page.sizes[page.judged] > 0.3 * len(row["text"].encode())
    return Example(site_number(row["url"]), page, labels, weights * (1 if is_found else 0.2))


def parsed(row):
    tree = LexborHTMLParser(row["html"])
    layout, metadata, title = lay_out(tree.body), Metadata(tree), tree.css_first("title:not(svg title)")
    _, headline = choose_title(" ".join(title.text().split()) if title else "", metadata, layout.blocks)
    return row, layout, headline, metadata.first("description", "og:description")


def word_counts(page):
    """Return for each judged block the words in its opening, and those in the names of the boxes around it."""
    outline, inherited = page.outline, []
    owned = [[] for _ in outline.parents]
    for name, owner in zip(outline.names, outline.owners, strict=True):
        owned[owner] += sorted(set(name_words(name)))
    for own, parent, is_telling in zip(owned, outline.parents, page.is_telling, strict=True):
        inherited.append(inherited[parent] + own if is_telling else [])
    return [
        inherited[outline.innermost[at]] + words for at, words in zip(page.judged, page.openings, strict=True)
    ]


def word_weights(examples):
    """Return the weights of words learned without each fold, and last those learned from all."""
    pages = [word_counts(each.page) for each in examples]
    uses = {
        (each.site, word)
        for each, page in zip(examples, pages, strict=True)
        for block in page
        for word in block
    }
    sites = Counter(word for _, word in uses)
    known = sorted((word for word, count in sites.items() if count >= MIN_SITES), key=repr)
    column = {word: at for at, word in enumerate(known)}
    blocks = [[column[word] for word in block if word in column] for page in pages for block in page]
    columns = np.array([at for block in blocks for at in block])
    counts = sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, blocks)])))
    labels, weights, folds = stacked(examples)

    def fit(weights):
        def loss(values):
            odds = counts @ values
            error = weights @ (np.logaddexp(0, odds) - labels * odds) + WORD_PENALTY * values @ values
            return error, counts.T @ (weights * (special.expit(odds) - labels)) + 2 * WORD_PENALTY * values

        best = optimize.minimize(
            loss, np.zeros(len(known)), jac=True, method="L-BFGS-B", options={"maxiter": 40}
        )
        pairs = list(zip(known, best.x.astype(np.float32).tolist(), strict=True))
        return WordWeights(
            {word: value for word, value in pairs if isinstance(word, str)},
            {word.decode(): value for word, value in pairs if isinstance(word, bytes)},
        )

    return [fit(weights * (folds != fold)) for fold in range(FOLDS + 1)]


def stacked(examples):
    return (
        np.concatenate([each.labels for each in examples]),
        np.concatenate([each.weights for each in examples]),
        np.concatenate([np.full(len(each.labels), each.fold) for each in examples]),
    )


def fit_network(examples, inputs, seed):
    """Train one network with AdamW. Dropout hides a feature from a whole page, since a page's blocks err together."""
    random, width = np.random.default_rng(seed), inputs[0].shape[1]
    starts = (
        random.normal(0, width**-0.5, (width, HIDDEN_UNITS)),
        np.zeros(HIDDEN_UNITS),
        random.normal(0, 0.05, HIDDEN_UNITS),
        np.zeros(1),
    )
    network = Network(*(each.astype(np.float32) for each in starts))
    momenta, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // BATCH_PAGES)
    for step, batch in enumerate(batches, 1):
        rows = np.vstack(
            [inputs[at] * np.float32((random.random(width) > DROPOUT) / (1 - DROPOUT)) for at in batch]
        )
        labels, weights, _ = stacked([examples[at] for at in batch])
        active = network.activations(rows)
        errors = np.float32(weights * (special.expit(active @ network.output + network.output_bias) - labels))
        inner = np.outer(errors, network.output) * (active > 0)
        slopes = (rows.T @ inner, inner.sum(axis=0), errors @ active, errors.sum(keepdims=True))
        rate = LEARNING_RATE * (1 - step / len(batches))
        for values, slope, momentum, square in zip(network, slopes, momenta, squares, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            values -= rate * (momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + WEIGHT_DECAY * values)
    return network


def averaged_network(examples, inputs):
    """Return one wide network that gives the mean of several networks' log-odds."""
    hidden, bias, output, output_bias = zip(
        *(fit_network(examples, inputs, seed) for seed in range(NETWORKS)), strict=True
    )
    return Network(
        np.hstack(hidden), np.hstack(bias), np.hstack(output) / NETWORKS, sum(output_bias) / NETWORKS
    )


def scale_of(features):
    table = np.hstack(features)
    return Scale(table.mean(axis=1), table.std(axis=1) + 0.05)


def train(examples):
    weights = word_weights(examples)
    features = [each.page.rows(weights[each.fold]) for each in examples]
    scale = scale_of(features)
    return Model(weights[-1], scale, averaged_network(examples, list(map(scale, features))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=Path(model.__file__).with_name(model.FILE_NAME))
    options = parser.parse_args()
    pages = (
        parsed(row) for row in english_pages(options.folder) if row["text"] and not is_held_out(row["url"])
    )
    train([example(*page) for page in pages if len(page[1].blocks) >= MIN_BLOCKS]).save(options.output)


if __name__ == "__main__":
    main()
