"""Getting a model from a folder or a hub, and refusing one that cannot be used."""

import errno
import shutil
import threading

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from longline.embedding.encoder import encoder_of
from longline.embedding.installed import installed_model
from longline.errors import ModelError
from tests.support.embedding import shared_model
from tests.support.sites import Reply
from tests.support.tiny_models import NAME, WIDTH, Hub, edit_json, tiny_bert, write_json, write_modules


@pytest.fixture
def folder(tmp_path):
    return tiny_bert(tmp_path / "tiny")


@pytest.fixture
def hub(serve, folder):
    return Hub(serve, folder)


def get(harbour, source, **options):
    harbour.model.get(source, **options)
    return installed_model(harbour.home.models)


def parts(harbour):
    return sorted(path.name for path in harbour.home.models.iterdir())


def test_the_default_model_matches_chinese_with_english():
    model = shared_model()
    query = encoder_of(model).embed(["port closed by strong wind"], is_query=True)[0]
    same, other = encoder_of(model).embed(["因大风封港", "食堂本周的菜单"]) @ query
    assert model.languages == ("en", "zh") and other < 0.2 < 0.4 < same


def test_the_same_model_has_one_basis_wherever_it_comes_from(harbour, open_home, tmp_path, folder, hub):
    model = get(harbour, NAME, mirror=hub.url)
    assert (model.name, parts(harbour)) == (NAME, [model.folder.name, "CURRENT"])
    assert get(harbour, NAME, mirror=hub.url) == get(harbour, folder) == model and hub.ranges == [None]
    assert {request.headers["Authorization"] for request in hub.site.requests} == {None}
    cached = tmp_path / "models--harbour--tiny"
    shutil.copytree(folder, cached / "snapshots/abc")
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("abc")
    alone = shutil.copytree(model.folder, tmp_path / "alone")
    with open_home(tmp_path / "other") as other:
        for source in (cached, cached / "snapshots/abc", harbour.home.path, harbour.home.models, alone):
            copy = get(other, source)
            assert (copy.name, copy.basis, copy.noise) == (NAME, model.basis, model.noise)
            other.model.off()
            assert parts(other) == []


def test_other_weights_or_prefixes_give_another_basis_and_the_old_files_go(harbour, tmp_path, folder):
    models = [get(harbour, folder), get(harbour, tiny_bert(tmp_path / "other", seed=1))]
    models.append(get(harbour, shutil.copytree(folder, tmp_path / "e5-small")))
    write_json(folder / "config_sentence_transformers.json", {"prompts": {"query": "query "}})
    models.append(get(harbour, folder))
    assert len({model.basis for model in models}) == 4
    assert [(each.query_prefix, each.text_prefix) for each in models[2:]] == [
        ("query: ", "passage: "),
        ("query ", ""),
    ]
    shutil.rmtree(folder)
    assert parts(harbour) == [models[-1].folder.name, "CURRENT"] and harbour.model.show().device


def test_half_precision_name_prefixes_and_a_dense_layer(harbour, tmp_path, folder):
    texts = ["heavy rain", "图书馆"]
    plain = encoder_of(get(harbour, folder)).embed(texts)
    other = tiny_bert(tmp_path / "other", prefix="bert.", dtype=np.float16)
    assert encoder_of(get(harbour, other)).embed(texts) == pytest.approx(plain, abs=0.01)
    write_modules(other, Transformer="", Pooling="1_Pooling", Dense="2_Dense")
    write_json(other / "2_Dense/config.json", {"activation_function": "torch.nn.modules.linear.Identity"})
    save_file({"linear.weight": -np.eye(WIDTH, dtype=np.float32)}, other / "2_Dense/model.safetensors")
    assert encoder_of(get(harbour, other)).embed(texts) == pytest.approx(-plain, abs=0.01)


DISTILBERT = {
    "encoder.": "transformer.",
    "self.query": "q_lin",
    "self.key": "k_lin",
    "self.value": "v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}
MODERNBERT = {
    "word_embeddings": "tok_embeddings",
    "embeddings.LayerNorm": "embeddings.norm",
    "encoder.layer.0.output.LayerNorm": "final_norm",
    "encoder.layer": "layers",
    "attention.output.dense": "attn.Wo",
    "attention.output.LayerNorm": "mlp_norm",
    "output.dense": "mlp.Wo",
}


@pytest.mark.parametrize("kind", ["distilbert", "modernbert", "xlm-roberta"])
def test_the_same_embeddings_in_another_architecture(harbour, folder, kind):
    texts = ["heavy rain", "图书馆"]
    weights = load_file(folder / "model.safetensors")
    weights["encoder.layer.0.attention.self.value.weight"] *= 0  # so that only the embeddings count
    save_file(weights, folder / "model.safetensors")
    plain = encoder_of(get(harbour, folder)).embed(texts)
    weights["embeddings.position_embeddings.weight"][:2, 0] = 100 * (kind == "xlm-roberta")  # which it skips
    for old, new in {"distilbert": DISTILBERT, "modernbert": MODERNBERT}.get(kind, {}).items():
        weights = {name.replace(old, new): values for name, values in weights.items()}
    for name, rows in (("attn.Wqkv", 3 * WIDTH), ("mlp.Wi", 2 * WIDTH)):
        weights[f"layers.0.{name}.weight"] = np.zeros((rows, WIDTH), np.float32)
    save_file(weights, folder / "model.safetensors")
    sizes = {"local_attention": 8, "intermediate_size": WIDTH, "max_position_embeddings": 128}
    edit_json(folder / "config.json", model_type=kind, global_rope_theta=1e4, **sizes)
    assert (encoder_of(get(harbour, folder)).embed(texts) * plain).sum(axis=1).min() > 0.99


def test_a_plain_file_server_is_a_mirror_too(harbour, serve, folder):
    files = {
        f"/{NAME}/resolve/main/{path.relative_to(folder).as_posix()}": path for path in folder.rglob("*.*")
    }
    site = serve({address: Reply(path.read_bytes()) for address, path in files.items()})
    assert get(harbour, NAME, mirror=site.url).name == NAME
    assert sorted(each.path for each in site.requests if each.method == "GET") == sorted(files)


@pytest.mark.parametrize(("columns", "words"), [((0, 1), "no Chinese"), ((2, 3), "no English")])
def test_the_owner_is_told_of_a_language_that_the_model_lacks(harbour, tmp_path, columns, words):
    assert words in harbour.model.get(tiny_bert(tmp_path / "one", columns=columns)).warning


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
FAULTS = {
    "neither a folder nor a name": shutil.rmtree,
    "git lfs pull": lambda at: (at / "model.safetensors").write_text(POINTER),
    "model.safetensors of .* is cut off": lambda at: cut(at / "model.safetensors"),
    "config.json of .* is cut off": lambda at: cut(at / "config.json"),
    "only as a pickle": lambda at: (at / "model.safetensors").rename(at / "pytorch_model.bin"),
    "has no 1_Pooling/config.json": lambda at: shutil.rmtree(at / "1_Pooling"),
    "has no tokenizer.json": lambda at: (at / "vocab.txt").unlink(),
    "model_type: mpnet": lambda at: edit_json(at / "config.json", model_type="mpnet"),
    "trust_remote_code": lambda at: edit_json(at / "config.json", auto_map={"AutoModel": "own.Model"}),
    "pooling_mode: max": lambda at: write_json(at / "1_Pooling/config.json", {"pooling_mode": "max"}),
    "modules.json of": lambda at: write_modules(at, Transformer="../elsewhere"),
    "do not fit together": lambda at: edit_json(at / "config.json", num_hidden_layers=2),
    "cannot tell sentences": lambda at: tiny_bert(at, columns=(0,)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_model_is_refused_and_the_old_one_stays_on(harbour, tmp_path, folder, cause):
    old = get(harbour, folder)
    FAULTS[cause](bad := tiny_bert(tmp_path / "bad", seed=1))
    with pytest.raises(ModelError, match=cause):
        harbour.model.get(bad)
    assert installed_model(harbour.home.models) == old and parts(harbour) == [old.folder.name, "CURRENT"]


def test_an_interrupted_download_resumes(harbour, hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    hub.cut_at = 5000
    with pytest.raises(ModelError, match=r"cut off.*try again to resume"):
        harbour.model.get(NAME)
    hub.cut_at = None
    assert get(harbour, NAME).name == NAME and set(hub.ranges[1:]) == {"bytes=5000-"}


def test_a_stalled_download_can_be_stopped(harbour, hub):
    stop = threading.Event()
    hub.alter = lambda weights: stop.set() or (hub.site.closing.wait() and weights)
    state = harbour.model.get(NAME, mirror=hub.url, stop=stop)
    assert state.stopped and state.name is None


def test_a_download_that_fails_its_checksum_is_not_kept(harbour, hub):
    hub.alter = lambda weights: weights[:-4] + b"oops"
    with pytest.raises(ModelError, match="damaged"):
        harbour.model.get(NAME, mirror=hub.url)
    assert parts(harbour) == []


def test_a_model_that_cannot_be_run_is_refused_before_its_weights_are_fetched(harbour, hub):
    edit_json(hub.folder / "config.json", model_type="gpt2")
    with pytest.raises(ModelError, match="gpt2"):
        harbour.model.get(NAME, mirror=hub.url)
    assert hub.ranges == []


def test_a_hub_that_fails_is_named_with_the_remedies(harbour, serve, dead_url):
    hubs = {str(status): serve({"*": Reply(status=status)}).url for status in (401, 403, 404, 503)}
    for cause, mirror in (hubs | {"connection refused": dead_url}).items():
        with pytest.raises(ModelError, match=rf"{cause}.*hf-mirror.com.*folder"):
            harbour.model.get(mirror=mirror)
    with pytest.raises(ModelError, match="not a web address"):
        harbour.model.get(mirror="file:///models")


def test_a_full_disk_is_named(harbour, folder, monkeypatch):
    def fail(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(ModelError, match="too full"):
        harbour.model.get(folder)
    assert parts(harbour) == []
