"""A user's mistake gives a message that names it, and in a batch spoils only its own row."""

import io
import json
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from emotts_jax.checkpoint.load import BUNDLED
from emotts_jax.cli.main import COMMANDS, main
from emotts_jax.synthesis.request import MOST_CHARACTERS

SAY = "say Hello. -o a.wav"
MISTAKES = {
    f"{SAY} --voice katleen": "Did you mean 'kathleen'",
    f"{SAY} --emotion ANGY": "Did you mean 'angry'",
    f"{SAY} --emotion happy:nan": "not nan",
    **{
        f"{SAY} --{control}={value}": "must be"
        for control in ("intensity", "pitch", "energy", "rate", "seconds", "temperature", "loudness")
        for value in ("nan", "-inf", "1e9")
    },
    f"{SAY} --sample-rate 0": "sample rate",
    f"{SAY} --language klingon": "Unknown language",
    f"{SAY} --music nothing": "not a file",
    f"{SAY} --music ftp://a.wav": "is an address",
    f"{SAY} --music-library folder": "needs --music",
    f"{SAY} --voice-from samples.raw": "bare samples",
    f"{SAY} --emotion-from lines.txt": "cannot be read as audio",
    f"{SAY} --times a.doc": "Unknown suffix",
    "say caf\udce9 -o a.wav --plan-out p.json": "not valid Unicode",
    "say Hello. -o a.doc": "doc",
    "say Hello. -o ftp://a.wav": "is an address",
    "say Hello. -o lines.txt/a.wav": "Not a directory",
    "say -f '' -o a.wav": "cannot be a file's path",
    "say --plan lines.txt -o a.wav": "not JSON",
    "decode absent.csv --out out": "No such file",
    "decode lines.txt --out ''": "cannot be a file's path",
    "decode lines.txt --out out --shard 4/4": "from 0 to N-1",
    "voices --checkpoint folder": "holds no checkpoint",
    "voices --checkpoint ftp://model": "is an address",
    "phonemize --language klingon": "Unknown language",
    "phonemize --lexicon folder": "Is a directory",
    "serve --port 99999": "from 0 to 65535",
    "quickstart --out out --config smal": "Did you mean 'small'",
    "prepare folder --out out": "holds no recordings",
    "prepare ftp://corpus --out out": "is an address",
    "align lines.txt --out out": "needs a header",
    "label --out m.csv": "no clip to label",
    "train --config smoke --data folder --workdir out": "no finished data set",
    "train --config smoke --data d --workdir w --config.los.mel=1": "Did you mean 'loss.mel'",
    "adapt folder --out ftp://model": "is an address",
    "eval --audio lines.txt --listeners none": "not a folder",
    "export --out lines.txt": "is a file",
    "launch": "Give --accelerator",
}


def status_of(command):
    try:
        return main(shlex.split(command))
    except SystemExit as usage:
        return usage.code


def test_every_command_has_a_mistake_here():
    assert {command.split()[0] for command in MISTAKES} == set(COMMANDS)


@pytest.mark.parametrize("command", MISTAKES, ids=ascii)
def test_a_mistake_is_named(command, capsys, monkeypatch):
    monkeypatch.setattr("emotts_jax.training.hosts.share_cores", lambda: None)
    Path("folder").mkdir()
    Path("lines.txt").write_text("One.")
    Path("samples.raw").write_bytes(bytes(1000))
    assert status_of(command) == 2
    assert MISTAKES[command] in capsys.readouterr().err.splitlines()[-1]
    assert not Path("a.wav").exists()


def test_any_seed_that_speaks_is_read_back_from_its_plan():
    assert status_of(f"{SAY} --seed {2**70} --plan-out p.json") == 0
    assert status_of("say --plan p.json -o b.wav") == 0
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()


def test_a_bad_row_spoils_only_itself(capsys):
    Path("samples.raw").touch()
    rows = [
        ({"id": "first"}, ""),
        ({"id": "FIRST"}, "already on line 1"),
        ({"id": "../up"}, "cannot be a file name"),
        ({"id": "a\\b"}, "cannot be a file name"),
        ({"voice": "katleen"}, "Did you mean 'kathleen'"),
        ({"emotion": "x" * 10_000}, "Unknown emotion"),
        ({"pitch": float("nan")}, "not a number"),
        ({"rate": 1e9}, "rate must be"),
        ({"seed": "0" * 5000 + "1"}, "not a number"),
        ({"voice_from": "a\0b"}, "cannot be a file's path"),
        ({"voice_from": "ftp://a.wav"}, "is an address"),
        ({"voice_from": ".\\samples.raw"}, "bare samples"),
        ({"text": "Hi. " * (MOST_CHARACTERS // 4 + 1)}, "the limit is 500,000"),
        ({"text": "<speak>" + "<s>" * 40}, "nested more than 32"),
        ({"id": "last"}, ""),
    ]
    Path("r.jsonl").write_text("\n".join(json.dumps({"text": "Hi."} | row) for row, _ in rows))
    assert status_of("decode r.jsonl --out out") == 1
    errors = capsys.readouterr().err.splitlines()
    for error, (line, (_, cause)) in zip(errors, list(enumerate(rows, 1))[1:-1], strict=True):
        assert error.startswith(f"line {line} ") and cause in error and len(error) < 400
    assert sorted(path.name for path in Path("out").iterdir()) == ["first.wav", "last.wav", "results.jsonl"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse a name that is not Unicode.")
def test_of_recordings_of_every_kind_the_sound_ones_are_aligned(tts, capsys):
    text = "The bus leaves from the station at six."
    audio, rate = tts.speak(text, voice="slt").audio, tts.sample_rate
    audio = audio / np.abs(audio).max() * 0.9
    Path("ann").mkdir()
    sound = {
        "stereo": (np.stack([audio, audio / 2], axis=1), rate),
        "8-bit": (audio, rate, "PCM_U8"),
        "24-bit": (audio, rate, "PCM_24"),
        "float": (audio, rate, "FLOAT"),
        "clipped": (np.clip(2 * audio, -1, 1), rate),
    }
    bad = {"silent": (0 * audio, rate), "hour": (np.zeros(3600 * 100), 100)}
    for name, contents in (sound | bad | dict.fromkeys(["cut", "wrong"], (audio, rate))).items():
        soundfile.write(f"ann/{name}.wav", *contents)
        Path(f"ann/{name}.txt").write_text(text)
    os.truncate("ann/cut.wav", len(audio))
    Path("ann/wrong.txt").write_text("Nobody knew why a goat was in my room.")
    Path("ann/caf\udce9.wav").touch()

    command = ["align", "ann", "--out", "grids", "--checkpoint", str(BUNDLED)]
    assert main([*command, "--strict"]) == 1
    assert {path.stem for path in Path("grids").iterdir()} == set(sound)
    printed = capsys.readouterr().out
    for cause in ("is silent", "3600.0 s, and the limit is 60", "cut short", "match the transcript", "UTF-8"):
        assert cause in printed
    assert main([*command, "--overwrite"]) == 0


@pytest.mark.parametrize(("lines", "status"), [("One.\n\n", 0), ("Привет\nOne.\n", 1)])
def test_phonemize_fails_for_a_line_that_it_cannot_read(monkeypatch, capsys, lines, status):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert status_of("phonemize") == status
    assert len(capsys.readouterr().out.splitlines()) == 2
