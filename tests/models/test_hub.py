"""Downloads, from a mirror on loopback that serves files and lists no repository."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, file_download

from dormouse.models import hub
from dormouse.models.entailment import ENGLISH, MULTILINGUAL
from dormouse.settings import ENGLISH_EMBEDDER

COMMIT = "c" * 40


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        self.server.revisions.add(revision)
        body = self.server.files.get(name, 404)
        status, body = (body, b"") if isinstance(body, int) else (200, body)
        self.send_response(status)
        self.send_header("X-Repo-Commit", COMMIT if revision == "main" else revision)
        self.send_header("ETag", sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {"config.json": b"{}", "vocab.txt": b"a", "model.safetensors": b"weights"}
        server.revisions = set()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_model_comes_with_its_shards_and_modules_and_only_once(mirror):
    del mirror.files["model.safetensors"]
    shards = {"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}
    mirror.files |= {
        "model.safetensors.index.json": json.dumps(shards).encode(),
        "one.safetensors": b"1",
        "two.safetensors": b"2",
        "modules.json": json.dumps([{"path": ""}, {"path": "1_Pooling"}]).encode(),
        "1_Pooling/config.json": b"{ }",
    }
    folder = hub.downloaded("maker/model")
    assert names_in(folder) == set(mirror.files)
    mirror.revisions.clear()
    assert (hub.downloaded("maker/model"), mirror.revisions) == (folder, set())


@pytest.mark.slow
@pytest.mark.parametrize("refused", ["config.json", "vocab.txt", "model.safetensors"])
def test_a_refused_file_leaves_the_model_unavailable_until_it_is_served(mirror, refused):
    served, mirror.files[refused] = mirror.files[refused], 403
    with pytest.raises(hub.ModelUnavailable, match="maker/model could not be downloaded"):
        hub.downloaded("maker/model")
    assert hub.on_disk("maker/model") is None
    mirror.files[refused] = served
    assert names_in(hub.downloaded("maker/model")) == set(mirror.files)


@pytest.mark.slow
def test_each_default_model_is_asked_for_by_its_commit(mirror, settings):
    embedded = settings.chat_model.removeprefix("local:")
    for name in (ENGLISH_EMBEDDER, ENGLISH, MULTILINGUAL, settings.whisper_model, embedded):
        assert hub.downloaded(name) == hub.on_disk(name)
    assert [len(revision) for revision in mirror.revisions] == [40] * 5


def test_a_crash_in_the_transfer_is_told_once_and_recall_goes_on(
    mirror, monkeypatch, open_home, write
):
    def crash(*_, **__):
        raise RuntimeError("Data processing error")

    monkeypatch.setattr(file_download, "http_get", crash)
    write("profile_owner.md", "- 2026-01-05: The boat is at berth 12\n")
    home = open_home(embedder="maker/model", spacy_model="blank")
    for _ in range(2):
        assert home.recall.search("boat", home.now(), 3, wait=True)
    (notice,) = home.state.notices.untold()
    assert "could not be downloaded" in notice.text
