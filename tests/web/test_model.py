"""Getting the embedding model in the console and through the API."""

from tests.support.sites import page, wait_until
from tests.support.tiny_models import NAME, Hub, tiny_bert


def ended_job(admin):
    return wait_until(
        lambda: (job := admin.get("/api/model/job").json())["state"] in ("done", "failed") and job
    )


def test_an_admin_gets_a_model_from_a_mirror_and_turns_it_off(harbour, serve, admin, tmp_path):
    harbour.run(serve({"/": page("Fog", "The port is closed.")}).url)
    hub = Hub(serve, tiny_bert(tmp_path / "tiny"))
    assert "Get a model" in admin.get("/admin").text
    admin.post("/admin/model", data={"action": "get", "source": NAME, "mirror": hub.url}).raise_for_status()
    assert ended_job(admin)["state"] == "done"
    assert admin.get("/api/model").json()["topics"]["ports"]["made"] == 1
    assert "已启用" in admin.get("/admin/model?lang=zh").text and "获取模型" not in admin.get("/admin").text
    assert "未启用" in admin.post("/admin/model", data={"action": "off"}).text


def test_a_mistake_is_shown_at_once_and_a_failure_when_it_comes(admin, tmp_path, dead_url):
    for typed in ({"source": str(tmp_path / "<b>")}, {"mirror": "file:///models"}):
        answer = admin.post("/admin/model", data={"action": "get", **typed})
        assert answer.status_code == 400 and "/<b>" not in answer.text
    assert admin.get("/api/model/job").json() is None
    assert admin.post("/api/model", json={"mirror": dead_url}).status_code == 202
    assert "connection refused" in ended_job(admin)["result"]["error"]
    assert "Failed" not in admin.get("/admin").text and admin.get("/metrics").is_success
