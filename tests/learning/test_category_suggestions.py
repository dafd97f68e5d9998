import json
from random import Random

import pytest
from selectolax.lexbor import LexborHTMLParser

from longline.learning.suggest import categories
from longline.model import Document
from tests.support.serving import PASSWORD, Tab, serving
from tests.support.stocking import stock

CHINESE = {
    "招标": "投标人 开标 保证金 评标 资质 中标 标书 采购 预算 合同",
    "台风": "风力 避风 锚地 预警 阵风 气象台 登陆 暴雨 海浪 加固",
    "招聘": "岗位 应聘 简历 面试 学历 薪酬 录用 笔试 毕业生 体检",
}
ENGLISH = {
    "dredging": "sediment channel depth silt spoil dredger draught survey sand mud",
    "pilot boarding": "ladder launch master bridge radio station rope helm compulsory exemption",
    "LNG": "bunker tanker methane hose manifold vapour cryogenic jetty flange valve",
}
EACH = 12


def notices(subjects, title, separator):
    """Yield titles and texts, with a site's name, a date and a footer among the words of every subject."""
    draw = Random(1)
    for subject, words in subjects.items():
        for number in range(EACH):
            chosen = draw.sample(words.split(), 6)
            text = separator.join([subject, *chosen, subject, *chosen[:3], str(draw.random())])
            yield subject, title.format(subject=subject, word=chosen[0], day=number + 1), text


def stock_chinese(harbour):
    harbour.write()
    made = notices(CHINESE, "东洲港务集团：3月{day}日关于{subject}的通知", "，")
    documents = {
        f"http://port.example/tzgg/{number}": Document(
            title,
            text=f"{text}。版权所有，联系我们。",
            section="人才招募" if subject == "招聘" else "通知公告",
        )
        for number, (subject, title, text) in enumerate(made)
    }
    passing = Document("食堂菜单", text="台风天照常供应。", rest="另见招标。")
    stock(
        harbour,
        documents
        | {
            "http://copy.example/0": documents["http://port.example/tzgg/0"],
            "http://port.example/menu": passing,
        },
    )


def test_subjects_are_suggested_with_the_counts_that_they_get(harbour):
    stock_chinese(harbour)
    suggested = {each.value: each for each in harbour.suggest_categories("ports")}
    assert suggested.keys() == {"招标", "台风", "人才招募"}
    assert "招聘" in suggested["人才招募"].words and set(suggested["台风"].words) <= set(
        CHINESE["台风"].split()
    )
    assert len(examples := suggested["招标"].examples) == 3 and all("招标" in title for title in examples)

    harbour.add_categories("ports", {name: each.words for name, each in suggested.items()})
    counted = {each.value: each.count for each in harbour.search("ports").facets["category"]}
    assert counted == {name: each.count for name, each in suggested.items()}
    assert counted == {"招标": EACH, "台风": EACH + 1, "人才招募": EACH}
    assert harbour.suggest_categories("ports") == []


def test_the_owner_decides_in_the_console_the_api_or_a_command(harbour):
    stock_chinese(harbour)
    harbour.accounts.add("ann", PASSWORD, is_admin=True)
    path, api = "/admin/topics/ports/suggestions", "/api/topics/ports/suggestions"
    with serving(harbour) as server:
        admin = Tab(server, "ann")
        offered = {each["value"]: each for each in admin.get(api).json()["categories"]}
        assert f"{path}#categories" in admin.get("/admin/topics/ports/settings/categories").text
        page = LexborHTMLParser(admin.get(path).text)
        assert offered["台风"]["examples"][0] in page.css_first("#categories").text()
        words = [node.attributes["value"] for node in page.css('[name="words:台风"]')]
        admin.post(path, data={"categories": "台风", "words:台风": words, "verdict": "accept"})
        admin.post(api, json={"accept": False, "categories": {"招标": []}}).raise_for_status()
        assert [each["value"] for each in admin.get(api).json()["categories"]] == ["人才招募"]
    assert harbour.command("topic", "categories", "ports", "--accept", "人才招募").returncode == 0
    assert harbour.home.topic("ports").categories == {
        name: offered[name]["words"] for name in ("台风", "人才招募")
    }


def test_english_records_and_a_topic_too_large_to_count(harbour, tmp_path, monkeypatch):
    made = notices(ENGLISH, "Update on {subject} and the {word}, {day} March | Eastport Authority", " and ")
    rows = [json.dumps({"id": at, "title": title, "text": text}) for at, (_, title, text) in enumerate(made)]
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    harbour.add("ports", tmp_path / "rows.jsonl")
    found = {(each.value, each.count, each.is_exact) for each in harbour.suggest_categories("ports")}
    assert found == {(name, EACH, True) for name in ("Dredging", "Pilot boarding", "LNG")}

    monkeypatch.setattr(categories, "MAX_COUNTED", 30)
    estimated = harbour.suggest_categories("ports")
    assert [each.count for each in estimated] == [EACH] * 3 and not all(each.is_exact for each in estimated)


@pytest.mark.parametrize("texts", [[], ["港口"], ["Berth fees"] * 9, ["12", "the", "34", "of", "56"]])
def test_too_little_to_go_on_gives_no_suggestion(harbour, texts):
    harbour.write()
    stock(
        harbour, {f"http://port.example/{at}": Document(text=f"{text} {at}") for at, text in enumerate(texts)}
    )
    assert harbour.suggest_categories("ports") == []
