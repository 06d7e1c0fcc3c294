"""The examples in docs/server.md, against a server of the tests' own."""

import json
import shlex

import pytest

from tests.test_docs import blocks, lines

PAGE, ADDRESS = "docs/server.md", "http://127.0.0.1:8000"


def test_the_requests_are_answered(client):
    (curl,) = [shlex.split(line) for line in lines(PAGE, "sh") if line.startswith("curl")]
    assert client.call(curl[1].removeprefix(ADDRESS), curl[curl.index("--json") + 1]).status == 200
    assert client.call("/v1/render", json.loads(blocks(PAGE, "json")[0])).status == 200


def test_the_python_example_runs(client, tmp_path, monkeypatch):
    pytest.importorskip("openai")
    (example,) = blocks(PAGE, "python")
    assert ADDRESS in example
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    exec(example.replace(ADDRESS, client.url), {})
    assert (tmp_path / "won.mp3").stat().st_size > 1000
