"""How near in meaning a page is to the keywords, on a scale that is the same for every embedding model.

Models differ in their cosines' range, and some pages are near to everything. So a page's cosine to the keywords
is measured against its cosines to many rival subjects, in standard deviations above their mean.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from longline.embedding.vectors import Vectors, unit
from longline.focus.keywords import language_of_keyword
from longline.settings.topic import Keyword

# The same subjects in the same order, for each language.
RIVALS = {
    "en": (
        "sport music film literature painting history religion philosophy politics law war crime finance "
        "business employment education medicine cooking farming animals plants weather geography travel "
        "transport construction manufacturing energy environment physics chemistry mathematics astronomy "
        "software hardware internet games fashion family shopping language biography news meeting research "
        "instructions settings contact"
    ).split(),
    "zh": (
        "体育 音乐 电影 文学 绘画 历史 宗教 哲学 政治 法律 战争 犯罪 金融 商业 就业 教育 医学 烹饪 农业 动物 "
        "植物 天气 地理 旅游 交通 建筑 制造 能源 环境 物理 化学 数学 天文 软件 硬件 互联网 游戏 时装 家庭 购物 "
        "语言 传记 新闻 会议 研究 说明 设置 联系"
    ).split(),
}
ENOUGH_KEYWORDS = 4  # in one language, for its pages to be judged by them
MIN_SPREAD = 1e-6  # so that a model that tells nothing apart divides by no zero


class KeywordVectors(NamedTuple):
    """The directions of a topic's keywords and of the rival subjects."""

    keywords: Vectors
    rivals: Vectors
    coverage: dict[str, float]  # for each language: 1 if it has keywords enough of its own, falling to 0

    def nearness(self, gists: Vectors) -> Vectors:
        """Return the nearness of each gist. It is about 0 for an unrelated page, and over 3 for one on topic."""
        to_rivals = gists @ self.rivals.T
        spread = np.maximum(to_rivals.std(axis=-1), MIN_SPREAD)
        return np.asarray((gists @ self.keywords - to_rivals.mean(axis=-1)) / spread)


def keyword_vectors(
    keywords: Sequence[Keyword], vectors: Vectors, rivals: Mapping[str, Vectors]
) -> KeywordVectors:
    """Combine the vectors of the keywords and of RIVALS, less what all words of one language have in common."""
    common = {language: each.mean(axis=0) for language, each in rivals.items()}
    languages = [language_of_keyword(each.text) for each in keywords]
    centred = unit(vectors - np.array([common[language] for language in languages]))
    enough = min(ENOUGH_KEYWORDS, len(keywords) / len(rivals))
    return KeywordVectors(
        unit(np.array([each.weight for each in keywords], np.float32) @ centred),
        unit(np.sum([each - common[language] for language, each in rivals.items()], axis=0)),
        {language: min(1.0, languages.count(language) / enough) for language in rivals},
    )
