"""A changed setting rebuilds the stages that depend on it, and no others."""

from pkgutil import resolve_name

import pytest

from longline.maintenance import reconciler
from longline.settings.topic import TopicSettings
from longline.stages import STAGES
from tests.support.notices import notices

# These act when a page is fetched, a file is added or a query is answered.
NOT_DERIVED_FROM = {"title", "public", "publish_signed_in", "stop_words", "freshness", "schedule", "alerts"}
NOT_DERIVED_FROM |= {"ranking", "meaning", "files", "subscriptions"}


def test_every_setting_is_a_stages_input_or_known_to_be_none():
    inputs = {key.partition(".")[0] for stage in STAGES for key in stage.settings}
    assert set(TopicSettings.model_fields) - inputs == NOT_DERIVED_FROM


@pytest.mark.parametrize(
    ("change", "rebuilt"),
    [
        ({"title": "Notices", "ranking": {"title": 2}}, []),
        ({"dictionary": ["封航令"]}, ["documents", "evidence", "verdicts", "index"]),
        ({"keywords": ["封航"]}, ["evidence", "verdicts"]),
        ({"focus": {"threshold": 0.2}}, ["verdicts"]),
        ({"categories": {"Closures": "封航"}}, ["index"]),
    ],
)
def test_only_the_outdated_stages_are_rebuilt_and_only_once(harbour, serve, monkeypatch, change, rebuilt):
    site, called = serve(notices(2)), []
    harbour.run(site.url)
    monkeypatch.setattr(reconciler, "resolve_name", lambda name: called.append(name) or resolve_name(name))
    harbour.write(site.url, **change)
    harbour.search("ports"), harbour.crawl("ports"), harbour.search("ports")
    assert [name.rpartition("_")[2] for name in called] == rebuilt
