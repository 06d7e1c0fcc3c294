import json

import numpy as np
import pytest

from emotts_jax.audio.write import write_audio
from emotts_jax.cli.main import main
from emotts_jax.data.dataset import Dataset
from emotts_jax.evaluation import page, panel

HOSTILE = "<script>alert(1)</script> {{ 7 * 7 }}"


def run(out, *words, listeners="none"):
    status = main(["eval", "--out", str(out), "--listeners", listeners, *map(str, words)])
    return status, json.loads((out / "report.json").read_text()) if status != 2 else None


def decoded(folder, rows):
    folder.mkdir()
    for name, (audio, _) in rows.items():
        write_audio(folder / f"{name}.wav", audio, 16000)
    lines = [json.dumps({"id": name, "text": HOSTILE, **row}) for name, (_, row) in rows.items()]
    (folder / "results.jsonl").write_text("\n".join(lines))
    return folder


@pytest.fixture
def folder(tmp_path, hum):
    angry = hum(150 * 2 ** (4 / 12), seconds=0.5, gain=0.1)
    return decoded(
        tmp_path / "a", {"n": (hum(), {"voice": "x"}), "a": (angry, {"voice": "X", "emotion": "mad"})}
    )


def test_an_emotions_shift_is_measured_and_text_stays_text(tmp_path, folder):
    status, report = run(tmp_path / "out", "--audio", folder)
    shifts = {name: figure["value"] for name, figure in report["system"]["by_emotion"]["angry"].items()}
    assert status == 0
    assert shifts == pytest.approx({"pitch_shift": 4, "loudness_shift": 6, "pace_shift": 0.5}, rel=0.15)
    html = (tmp_path / "out/report.html").read_text()
    assert "<script" not in html
    assert "{{ 7 * 7 }}" in html
    assert html.count("data:audio/mpeg") == html.count("data:image/jpeg") == 2


def test_thresholds_and_a_paired_change(tmp_path, folder, hum):
    flat = decoded(tmp_path / "b", {"n": (hum(), {}), "a": (hum(), {"emotion": "angry"})})
    both = ("--audio", folder, "--against-audio", flat)
    assert run(tmp_path / "out", *both, "--require", "change.pitch_shift>=3")[0] == 0
    assert run(tmp_path / "out", *both, "--require", "change.pitch_shift>=5")[0] == 3


def test_a_lost_clip_is_named_and_fails_any_threshold(tmp_path, folder, capsys):
    table = tmp_path / "requests.csv"
    table.write_text("ID;Text;Emotion\nn;Hello.;\na;Hello.;angry\nlost;Hello.;\n")
    (folder / "results.jsonl").unlink()
    status, report = run(tmp_path / "out", "--audio", folder, "--requests", table)
    assert (status, [failure["id"] for failure in report["system"]["failures"]]) == (1, ["lost"])
    assert "no audio file named lost" in capsys.readouterr().out
    assert run(tmp_path / "out", "--audio", folder, "--requests", table, "--require", "pitch_shift>0")[0] == 3


def test_without_the_extra_or_data_a_line_says_what_is_missing(tmp_path, folder, monkeypatch, capsys):
    monkeypatch.setitem(panel.PACKAGES, "words", ("a_package_that_is_absent",))
    status, report = run(tmp_path / "out", "--audio", folder, listeners="words")
    assert status == 0
    assert "pitch_shift" in report["system"]["by_emotion"]["angry"]
    printed = capsys.readouterr().out
    assert "No wer, cer: install the `eval` extra" in printed
    assert "give --data" in printed
    assert run(tmp_path / "out", "--audio", folder, "--require", "wer<=0.03", listeners="words")[0] == 2


def test_the_page_is_bounded_and_opens_with_the_worst(tmp_path, hum, monkeypatch):
    monkeypatch.setattr(page, "MOST_MEDIA_BYTES", 25_000)
    rows = {f"c{at}": (hum(100 + at), {}) for at in range(5)} | {"mute": (np.zeros(8000, np.float32), {})}
    _, report = run(tmp_path / "out", "--audio", decoded(tmp_path / "a", rows))
    html = (tmp_path / "out/report.html").read_text()
    assert report["system"]["clips"][0]["id"] == "mute"
    assert any(note.startswith("1 clips have no voiced sound") for note in report["notes"])
    assert "no voiced sound" in html.split("<article>")[1]
    assert len(html) < 35_000


def test_the_bundled_model_beside_recordings_and_their_copies(tmp_path, tiny_data):
    voice = next(e.voice for e in Dataset(tiny_data).entries("heldout_sentences") if e.emotion == "neutral")
    chosen = ("--voices", voice, "--emotions", "neutral", "--sentences", 1)
    status, report = run(tmp_path / "out", "--data", tiny_data, *chosen)
    assert status == 0
    assert {"mcd", "pitch_error", "duration_error", "speed"} <= set(report["system"]["overall"])
    assert report["system"]["clips"][0]["recording"] == report["real"]["clips"][0]["file"]
    assert 0 < report["copy"]["overall"]["mcd"]["value"] < 5
    assert (tmp_path / "out/report.html").read_text().count("data:audio/mpeg") == 3
