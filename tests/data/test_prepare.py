import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from etils import epath
from hypothesis import given
from hypothesis import strategies as st

from emotts_jax.audio.bands import cosine_basis
from emotts_jax.cli.main import main
from emotts_jax.corpus.clip import Clip
from emotts_jax.corpus.read import read_corpora
from emotts_jax.data import analysed, splits
from emotts_jax.data.dataset import Dataset
from emotts_jax.data.prepare import Recipe, prepare
from emotts_jax.data.statistics import Summary, measure_voices
from emotts_jax.errors import InputError


def clip(speaker, emotion="neutral", text="Hi."):
    return Clip("id", "a.wav", text, speaker, "corpus", emotion)


def summarised(speaker, emotion, semitones, level_db, range_semitones=2.0):
    return clip(speaker, emotion), Summary(
        np.array([semitones, level_db], float), np.zeros(4), 1.0, range_semitones
    )


def test_records_agree_with_their_plans_and_the_index(tiny_data):
    data = Dataset(tiny_data)
    for split in (splits.TRAIN, splits.HELDOUT_SENTENCES):
        assert data.entries(split)
        for at, entry in enumerate(data.entries(split)):
            arrays = data.arrays(split, at)
            assert arrays["phone_duration"].sum() == entry.frames == len(arrays["frame_envelope"])
            assert (len(arrays["phone_labels"]), len(arrays["syllable_place"])) == (
                entry.phones,
                entry.syllables,
            )
            assert data.sentence(split, at).duration_ms == 10 * entry.frames


def test_plain_tfds_reads_it_without_tensorflow(tiny_data):
    program = (
        "import sys, tensorflow_datasets as tfds;"
        "record = tfds.builder_from_directory(sys.argv[1]).as_data_source('train')[0];"
        "print(record['frame_mel'].shape[1], 'tensorflow' in sys.modules)"
    )
    command = [sys.executable, "-c", program, str(Dataset(tiny_data).folder)]
    assert subprocess.check_output(command, text=True).split() == ["80", "False"]


def test_emotion_survives_normalisation(tiny_data):
    data = Dataset(tiny_data)
    energies = {"neutral": [], "angry": []}
    for entry, sentence in zip(data.entries("train"), data.sentences("train"), strict=True):
        energies.get(entry.emotion, []).extend(s.energy_db for s in sentence.syllables())
    assert abs(np.mean(energies["neutral"])) < 3
    assert np.mean(energies["angry"]) > np.mean(energies["neutral"]) + 6


def test_a_speaker_without_neutral_speech_is_moved_by_the_others_shift():
    clips = [
        summarised("a", "neutral", 84, -30),
        summarised("a", "angry", 90, -18, 4.1),
        summarised("b", "angry", 102, -10),
    ]
    voices = measure_voices(clips)
    assert (voices["a"].pitch_hz, voices["a"].level_db) == (128, -30)
    assert (voices["b"].pitch_hz, voices["b"].level_db) == (256, -22)
    assert voices["a"].emotions["angry"].pitch_range == 2
    assert measure_voices(clips, pooled=True)["a"].level_db == -24


def test_a_colour_is_the_change_in_the_envelopes_shape_from_neutral():
    tilt = cosine_basis(80)[:, 1]
    takes = [("a", "neutral", 3 * tilt), ("a", "angry", 5 * tilt + 7), ("b", "angry", tilt)]
    voices = measure_voices((clip(*who), Summary(np.zeros(2), shape, 1.0, 2.0)) for *who, shape in takes)
    assert voices["a"].emotions["angry"].colour == pytest.approx([2] + [0] * 10)
    assert voices["a"].emotions["neutral"].colour == voices["b"].emotions["angry"].colour == ()


def test_strength_comes_from_the_sound_where_there_are_no_labels():
    clips = [summarised(name, "neutral", 84, -30) for name in "ab"]
    voices = measure_voices([*clips, summarised("a", "angry", 86, -27), summarised("b", "angry", 90, -21)])
    assert [voices[name].emotions["angry"].strength for name in "ab"] == [0.5, 1.5]


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.text("xyz", min_size=1, max_size=3)), min_size=1, max_size=60
    )
)
def test_splits_keep_speakers_apart_and_everyone_else_trains(pairs):
    names = splits.assign_splits([clip(speaker, text=text) for speaker, text in pairs], ["corpus/c"], 0.2)
    assert [name == splits.HELDOUT_SPEAKERS for name in names] == [speaker == "c" for speaker, _ in pairs]
    trained = {pair for pair, name in zip(pairs, names, strict=True) if name == splits.TRAIN}
    held = {pair for pair, name in zip(pairs, names, strict=True) if name == splits.HELDOUT_SENTENCES}
    assert {speaker for speaker, _ in trained} == {speaker for speaker, _ in pairs} - {"c"}
    assert not trained & held


@pytest.mark.parametrize(("emotion", "text"), [("bored", "Hi."), ("neutral", "Hi, 你好.")])
def test_the_only_clip_of_an_emotion_or_a_script_is_not_held_out(monkeypatch, emotion, text):
    monkeypatch.setattr(splits, "_draw", lambda text: 0.0 if text.startswith("Hi") else 1.0)
    clips = [clip("a", text="Bye."), clip("a"), clip("a", emotion, text), clip("b", emotion, "Bye, 你好.")]
    names = splits.assign_splits(clips, ["b"], 0.05)
    assert names == [splits.TRAIN, splits.HELDOUT_SENTENCES, splits.TRAIN, splits.HELDOUT_SPEAKERS]


def test_a_file_that_would_not_open_is_tried_again(tiny_corpus, tmp_path, monkeypatch):
    def unreachable(*_):
        raise InputError("It cannot be read.") from ConnectionError()

    clips = read_corpora([tiny_corpus])[0][:1]
    (shard,) = analysed.into_shards(clips, Recipe().audio, epath.Path(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(analysed, "read_audio", unreachable)
        shard.ensure()
    assert shard.load() == ["It cannot be read."]
    shard.ensure()
    assert len(shard.load()[0].mel)


def test_bad_clips_are_named_and_the_rest_are_kept(tiny_corpus, tmp_path, capsys):
    rows = [json.loads(line) for line in tiny_corpus.read_text().splitlines()]
    rows = [row | {"audio": str(tiny_corpus.parent / row["audio"])} for row in rows]
    rows[0]["text"] = "Nothing like this was said in that recording at any point whatever."
    soundfile.write(tmp_path / "hush.wav", np.zeros(16000), 16000)
    (tmp_path / "cut.wav").write_bytes((tiny_corpus.parent / rows[1]["audio"]).read_bytes()[:30])
    rows += [rows[1] | {"audio": name} for name in ("hush.wav", "cut.wav")]
    rows[2]["text"] = "Привет"
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))

    assert main(["prepare", str(tmp_path / "m.jsonl"), "--out", str(tmp_path / "data")]) == 0
    printed = capsys.readouterr().out
    assert "rejected: 4" in printed
    for cause in ("hush: The recording is silent", "cannot be read", "Cyrillic", "transcript", "angry"):
        assert cause in printed


def test_an_interrupted_run_keeps_its_analysis_and_a_finished_one_is_kept(tiny_corpus, tmp_path, monkeypatch):
    clips = read_corpora([tiny_corpus])[0]

    def interrupt(shards):
        shards[0].ensure()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(clips, [], tmp_path, Recipe(), analyse_elsewhere=interrupt)
    with pytest.raises(InputError, match="no finished data set"):
        Dataset(tmp_path)
    monkeypatch.setattr(analysed, "analyse", None)
    first, _ = prepare(clips, [], tmp_path, Recipe())
    assert prepare(clips, [], tmp_path, Recipe())[0].fingerprint == first.fingerprint
    with pytest.raises(InputError, match="--overwrite"):
        prepare(clips[1:], [], tmp_path, Recipe())


def test_textgrids_from_align_are_taken_by_prepare(tiny_corpus, tiny_data, tmp_path):
    assert main(["align", str(tiny_corpus), "--out", str(tmp_path / "grids")]) == 0
    # As another corpus's interrupted run leaves it.
    (tmp_path / "grids/.analysis").mkdir()
    assert main(["align", str(tiny_corpus), "--out", str(tmp_path / "grids")]) == 2
    clips = read_corpora([tiny_corpus], textgrids=tmp_path / "grids")[0]
    assert all(each.textgrid for each in clips)
    clips[0] = dataclasses.replace(clips[0], textgrid=clips[-1].textgrid)
    data, rejections = prepare(clips, [], tmp_path / "data", Recipe())
    assert [rejection.id for rejection in rejections] == [clips[0].id]
    frames = {entry.id: entry.frames for entry in Dataset(tiny_data).entries("train")}
    assert all(entry.frames == frames[entry.id] for entry in data.entries("train"))
