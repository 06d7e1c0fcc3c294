import signal
import subprocess
import sys

import pytest

from emotts_jax.cli.main import main
from emotts_jax.server.settings import KEY_VARIABLE
from emotts_jax.server.warm import warm_up
from emotts_jax.synthesis.compiled import Compiled
from emotts_jax.synthesis.synthesizer import Synthesizer


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--host", "0.0.0.0"], "a key is required"),
        (["--host", ""], "a key is required"),
        (["--key", ""], "not empty"),
        (["--port", "70000"], "0 to 65535"),
        (["--max-requests", "0"], "above 0"),
        (["--max-seconds", "nan"], "above 0"),
    ],
)
def test_bad_settings_are_refused(words, cause, capsys, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "")
    # With no extra, a check that let these through could still open no port.
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve", *words]) == 2
    assert cause in capsys.readouterr().err


def test_a_missing_extra_is_named(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve"]) == 2
    assert "[serve]" in capsys.readouterr().err


def test_a_port_in_use_is_named(client, capsys):
    assert main(["serve", "--port", str(client.port)]) == 2
    assert f"Cannot listen on 127.0.0.1 at port {client.port}" in capsys.readouterr().err


def test_the_command_takes_its_key_from_the_environment_and_ends_cleanly(client, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "open-sesame")
    command = [sys.executable, "-m", "emotts_jax", "serve", "--port", "0", "--no-warm-up"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            caller = type(client)(int(server.stdout.readline().partition("http://127.0.0.1:")[2]))
            assert caller.call("/v1/models").status == 401
            assert caller.call("/v1/models", headers={"Authorization": "Bearer open-sesame"}).status == 200
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=60)[1]
            assert server.returncode == 0
        finally:
            server.kill()


def test_after_warming_no_length_is_loaded_or_compiled(tts, monkeypatch):
    fresh = Synthesizer(tts.bundle, buckets=(512, 8192))
    warm_up(fresh)
    monkeypatch.setattr(Compiled, "_kept", lambda *_: pytest.fail("A program was not ready."))
    assert fresh.speak("Go.").seconds < 5 < fresh.speak("Go on, " * 20).seconds
