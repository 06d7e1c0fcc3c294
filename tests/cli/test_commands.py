import io
import json
import subprocess
import sys

import numpy as np
import soundfile

from emotts_jax.cli.main import COMMANDS, main
from emotts_jax.synthesis import decode


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text("utf-8").splitlines()]


def test_help_loads_nothing_heavy():
    program = f"""
import contextlib, sys
from emotts_jax.cli.main import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
print(sorted({{"jax", "numpy"}} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("[]\n")


def test_say_loads_nothing_that_only_training_needs(tmp_path):
    program = """
import sys
from emotts_jax.cli.main import main
assert main(["say", "We won!", "--emotion", "happy", "-o", "won.wav"]) == 0
heavy = {"librosa", "numba", "pyworld", "tensorflow_datasets", "pypinyin", "sklearn"}
print(sorted(heavy & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
    assert soundfile.info(tmp_path / "won.wav").duration > 0.5


def test_say_takes_a_file_standard_input_or_a_plan(tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("One. Two.", "utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"One. Two.")))
    for name, words in {
        "text": ["One. Two.", "--plan-out", "plan.json", "--times", "times.srt"],
        "file": ["-f", "in.txt"],
        "stdin": ["-"],
        "plan": ["--plan", "plan.json"],
        "fast": ["--plan", "plan.json", "--rate", "2", "--emotion", "happy", "--voice", "bdl"],
    }.items():
        assert main(["say", *words, "-o", f"{name}.wav"]) == 0
    assert len({(tmp_path / f"{name}.wav").read_bytes() for name in ("text", "file", "stdin", "plan")}) == 1
    assert soundfile.info("fast.wav").duration < 0.7 * soundfile.info("text.wav").duration
    assert "-->" in (tmp_path / "times.srt").read_text()


def test_say_finishes_the_sound():
    options = ["--music", "auto", "--loudness", "-18", "--sample-rate", "44100", "--griffin-lim"]
    assert main(["say", "Here is the news.", "-o", "a.flac", *options]) == 0
    audio, rate = soundfile.read("a.flac")
    assert rate == 44100 and 0.05 < audio.std() < 0.25


def test_a_mistake_is_one_line_and_keeps_the_old_file(tmp_path, capsys):
    (tmp_path / "a.wav").write_text("mine")
    assert main(["say", "Fine. Привет.", "-o", "a.wav"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_decode_reports_bad_rows_and_does_the_rest(tts, tmp_path):
    table = "My lines\n\nID;Text;Emotion;Emotion voice;Rate\na;Hi 😀.;Angry;average;1,5\n"
    table += "b;;;;\nA;Twice.;;;\n../c;Out.;;;\n"
    (tmp_path / "r.csv").write_text(table + "d;Fine.;;;nan\ne;Fine.;bored;;\n;Unnamed.;;;\n", "utf-8-sig")
    assert main(["decode", "r.csv", "--out", "out", "--voice", "bdl", "--mels"]) == 1
    rows = results(tmp_path / "out")
    assert [row["id"] for row in rows if "error" not in row] == ["a", "0007"]
    assert len(rows) == 7 and rows[0]["warnings"] and rows[0]["emotion_voice"] == "average"
    audio, _ = soundfile.read("out/a.wav")
    expected = tts.speak("Hi.", voice="bdl", emotion="angry", emotion_voice="average", rate=1.5).audio
    np.testing.assert_allclose(audio, expected, atol=1e-4)
    assert np.load("out/a.mel.npy").shape == (80, len(audio) // 160)


def test_decode_goes_on_after_an_interruption_and_redoes_only_what_changed(tmp_path, monkeypatch):
    (tmp_path / "r.txt").write_text("One.\n\ntext\nThree.\n")
    monkeypatch.setattr(decode, "_SENTENCES_AT_ONCE", 1)
    draft, drafted = decode._draft, []

    def interrupted_once(tts, job, key):
        drafted.append(job.request.text)
        if len(drafted) == 3:
            raise KeyboardInterrupt
        return draft(tts, job, key)

    monkeypatch.setattr(decode, "_draft", interrupted_once)
    assert main(["decode", "r.txt", "--out", "out"]) == 130
    (tmp_path / "r.txt").write_text("Uno.\n\ntext\nThree.\n")
    assert main(["decode", "r.txt", "--out", "out"]) == 0
    assert drafted[3:] == ["Uno.", "Three."]
    assert [row["text"] for row in results(tmp_path / "out")] == ["Uno.", "text", "Three."]


def test_a_mix_may_be_a_json_object(tmp_path):
    (tmp_path / "r.jsonl").write_text('{"text": "Hi.", "emotion": {"happy": 3, "sad": 1}}')
    assert main(["decode", "r.jsonl", "--out", "out"]) == 0
    assert results(tmp_path / "out")[0]["emotion"] == "happy:0.75,sad:0.25"


def test_shards_together_do_every_row(tmp_path):
    (tmp_path / "r.txt").write_text("One.\nTwo.\nThree.\n")
    assert [main(["decode", "r.txt", "--out", "out", "--shard", f"{at}/2"]) for at in (1, 0)] == [0, 0]
    assert [row["file"] for row in results(tmp_path / "out")] == ["0001.wav", "0002.wav", "0003.wav"]


def test_decode_refuses_a_mismatched_vocoder(tmp_path, capsys):
    (tmp_path / "r.txt").write_text("One.\n")
    assert main(["decode", "r.txt", "--out", "out", "--mels", "vocos"]) == 2
    assert "mel_bands is 80 in the checkpoint and 100" in capsys.readouterr().err


def test_voices_lists_the_promised_names(capsys):
    assert main(["voices", "--json"]) == 0
    listing = json.loads(capsys.readouterr().out)
    assert {"slt", "bdl", "kathleen", "ssb0139"} <= {voice["name"] for voice in listing["voices"]}
    assert set(listing["emotions"]) == {"neutral", "angry", "happy", "sad", "fearful", "disgusted"}
