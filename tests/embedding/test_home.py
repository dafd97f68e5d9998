"""A home with a model: its commands, and what it does when the model cannot be used."""

import os
import sys
import threading

import pytest

from longline.embedding.encoder import encoder_of
from longline.embedding.installed import check_libraries
from longline.errors import ModelError
from tests.support.homes import Harbour
from tests.support.sites import page
from tests.support.tiny_models import tiny_bert


@pytest.fixture
def folder(harbour, serve, tmp_path):
    site = serve({"/": page("Notices", "Heavy rain.", ["/fog"]), "/fog": page("Fog", "The port is closed.")})
    harbour.run(site.url)
    return tiny_bert(tmp_path / "tiny")


def model_of(harbour):
    return harbour.open_topic("ports").embedding_model


def test_the_commands(harbour, folder):
    assert "No model is on" in harbour.command("model").stdout
    assert "is on" in harbour.command("model", "get", str(folder)).stdout
    shown = harbour.json("model", "show")
    assert (shown["name"], shown["topics"]["ports"]["made"]) == (str(folder), 2) and shown["device"]
    assert model_of(harbour)  # a process that was running has it too
    assert harbour.command("model", "off").returncode == 0 and model_of(harbour) is None
    assert "no longer has" in harbour.command("status").stdout


def test_making_the_vectors_stops_and_resumes(harbour, folder):
    stop = threading.Event()
    state = harbour.model.get(
        folder, stop=stop, progress=lambda now: now.stage == "converting" and stop.set()
    )
    assert state.stopped and harbour.status()[0].vectors.waiting == 2
    assert harbour.model.get(folder).topics["ports"].waiting == 0


def test_a_restored_home_tells_how_to_get_its_model_back(harbour, tmp_path, folder):
    harbour.model.get(folder)
    harbour.backup(tmp_path / "backup.zip")
    with Harbour(tmp_path / "restored") as restored:
        assert f"longline model get {folder}" in restored.command("restore", tmp_path / "backup.zip").stdout
        assert "longline model get" in restored.status()[0].vectors.problem and restored.found("port")
        assert restored.model.get(folder).topics["ports"].made == 2


def flip_last_byte(path, seconds_later):
    data, changed_at = path.read_bytes(), path.stat().st_mtime + seconds_later
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    os.utime(path, (changed_at, changed_at))


HARMS = {
    "gone": lambda model: (model.folder / "tokenizer.json").unlink(),
    "cut": lambda model: (model.folder / "model.bin").write_bytes(b"6"),
    "edited": lambda model: flip_last_byte(model.folder / "model.bin", 60),
    "description": lambda model: model.folder.with_name("CURRENT").write_text(f'["{model.basis}"]'),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_home_with_a_damaged_model_goes_by_words_and_says_so_once(harbour, folder, harm, caplog):
    harbour.model.get(folder)
    HARMS[harm](model_of(harbour))
    assert model_of(harbour) is None and harbour.crawl("ports", refresh=True).fetched == 2
    assert harbour.found("port") == ["/fog"] and caplog.text.count("words alone") == 1
    assert "longline model get" in harbour.status()[0].vectors.problem
    assert harbour.model.get(folder).device and model_of(harbour)


def test_damage_that_only_loading_finds_turns_the_model_away_too(harbour, folder):
    assert harbour.command("model", "get", str(folder)).returncode == 0
    flip_last_byte((model := model_of(harbour)).folder / "model.bin", 0)
    with pytest.raises(ModelError, match="damaged"):
        encoder_of(model)
    assert model_of(harbour) is None


def test_a_home_without_the_libraries_goes_by_words(harbour, folder, monkeypatch):
    harbour.model.get(folder)
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    check_libraries.cache_clear()
    assert model_of(harbour) is None and harbour.found("port") == ["/fog"]
    assert "pip install 'longline[model]'" in harbour.model.show().problem
    with pytest.raises(ModelError, match="pip install"):
        harbour.model.get(folder)
    harbour.model.off()
