"""What the bundled model does, measured in its audio with WORLD's own pitch tracker."""

import numpy as np
import pytest

from emotts_jax import InputError
from emotts_jax.audio.world import pyworld
from emotts_jax.audio.write import write_audio
from emotts_jax.plan import edit, timing

TEXT = "My neighbour painted the narrow door yellow."


def semitones(audio):
    """For each 10 ms; NaN where unvoiced."""
    hertz, _ = pyworld.dio(audio.astype(float), 16000, frame_period=10.0)
    return 12 * np.log2(np.where(hertz > 0, hertz, np.nan))


def level_db(audio):
    return 10 * np.log10(np.mean(audio**2))


def summary(speech):
    return np.array([np.nanmedian(semitones(speech.audio)), level_db(speech.audio), speech.seconds])


def word_audio(speech, at):
    word = timing.times(speech.plan, 10.0)["words"][at]
    return speech.audio[round(word["start"] * 16000) : round(word["end"] * 16000)]


@pytest.mark.parametrize("amount", [-6, 4])
def test_pitch_and_energy_controls_land(tts, amount):
    plain = tts.speak(TEXT)
    shift = semitones(tts.speak(TEXT, pitch=amount).audio) - semitones(plain.audio)
    assert np.nanmedian(shift) == pytest.approx(amount, abs=0.5)
    assert level_db(tts.speak(TEXT, energy=amount).audio) - level_db(plain.audio) == pytest.approx(
        amount, abs=1
    )
    assert tts.speak(TEXT, rate=2).seconds == pytest.approx(plain.seconds / 2, rel=0.05)


def test_an_edit_to_one_word_leaves_distant_ones_alone(tts):
    plain = tts.speak(TEXT)
    plan = tts.plan(TEXT)
    edit.shift_pitch(plan.sentences[0], plan.sentences[0].words[5], 4)
    edit.shift_energy(plan.sentences[0], plan.sentences[0].words[5], -5)
    edited = tts.render(plan)
    for at, (pitch, energy) in {5: (4, -5), 1: (0, 0)}.items():
        before, after = word_audio(plain, at), word_audio(edited, at)
        assert np.nanmedian(semitones(after) - semitones(before)) == pytest.approx(pitch, abs=0.5)
        assert level_db(after) - level_db(before) == pytest.approx(energy, abs=1)


@pytest.mark.parametrize(
    ("text", "voice"), [(TEXT, "slt"), (TEXT, "bdl"), ("他明天要去北京开会。", "ssb0139")]
)
def test_emotions_move_pitch_loudness_and_pace_as_the_actors_do(tts, text, voice):
    neutral = summary(tts.speak(text, voice=voice))
    angry, happy, sad = (
        summary(tts.speak(text, voice=voice, emotion=e)) - neutral for e in ("angry", "happy", "sad")
    )
    assert angry[0] > 3 and angry[1] > 6.5 and angry[2] > 0.1 * neutral[2]
    assert happy[0] > 2.7 and sad[1] < -1.5


def test_intensity_and_mixes_lie_between(tts):
    def level(emotion, intensity=1.0):
        return level_db(tts.speak(TEXT, emotion=emotion, intensity=intensity).audio)

    assert level("angry", 0) == level("neutral") < level("angry", 0.5) < level("angry")
    assert level("sad") < level("angry:0.5,sad:0.5") < level("angry")
    assert np.abs(tts.speak(TEXT, emotion="angry", intensity=2, energy=20).audio).max() < 1


@pytest.mark.parametrize(
    ("text", "voice"), [("You are leaving already", "slt"), ("He is a farmer", "bdl"), ("他是老师", None)]
)
def test_a_question_ends_higher(tts, text, voice):
    tracks = [semitones(tts.speak(text + mark, voice=voice).audio) for mark in ".?"]
    statement, question = (np.median(track[~np.isnan(track)][-12:]) for track in tracks)
    assert question > statement + 1.5


def test_a_higher_break_is_a_longer_silence(tts):
    def silence_frames(index):
        speech = tts.speak(f"我们明天#{index}上山。")
        frames = speech.audio[: round(timing.times(speech.plan, 10.0)["words"][-1]["start"] * 16000)]
        return (frames.reshape(-1, 160).std(axis=1) < 0.003).sum()

    counts = [silence_frames(index) for index in (1, 2, 3, 4)]
    assert counts == sorted(set(counts))


def test_an_accent_makes_words_higher_louder_and_longer(tts):
    def heard(at, accent):
        plan = tts.plan(TEXT)
        edit.set_label(plan.sentences[0], plan.sentences[0].words[at], "accent", accent)
        audio = word_audio(tts.render(plan), at)
        return np.array([np.nanmedian(semitones(audio)), level_db(audio), len(audio)])

    gains = np.mean([heard(at, "high") - heard(at, "none") for at in (1, 2, 4, 5)], axis=0)
    assert (gains > [0.3, 0.3, 160]).all()


@pytest.mark.parametrize("text", ["Yes.", "A"])
def test_one_word_has_no_burst_or_buzz_around_it(tts, text):
    speech = tts.speak(text)
    assert 0.03 < np.abs(speech.audio).max() < 0.7
    assert 0.1 < len(word_audio(speech, 0)) / 16000 < 0.8
    assert max(np.abs(speech.audio[:300]).max(), np.abs(speech.audio[-3200:]).max()) < 0.005


def test_a_line_reading_is_borrowed_from_a_clip(tts, tmp_path):
    source = tts.speak(TEXT, voice="bdl", rate=0.75, emotion="happy")
    source.save(tmp_path / "clip.wav")
    borrowed = tts.speak(TEXT, voice="slt", prosody_from=tmp_path / "clip.wav")
    starts = [
        [word["start"] for word in timing.times(each.plan, 10.0)["words"]] for each in (source, borrowed)
    ]
    assert np.median(np.abs(np.subtract(*starts))) < 0.04
    first, second = (semitones(each.audio)[:200] for each in (source, borrowed))
    apart = second - first
    assert np.nanmedian(np.abs(apart - np.nanmedian(apart))) < 0.7 < np.nanstd(first) / 3
    with pytest.raises(InputError, match="transcript"):
        tts.speak("Something else entirely was spoken here.", prosody_from=tmp_path / "clip.wav")


def test_a_voice_is_taken_from_a_clip(tts, shared):
    clip = sorted((shared / "speech/librispeech/dev-clean/652").glob("*/*.opus"))[0]
    speech = tts.speak(TEXT, voice_from=clip)
    wanted_hz = tts.reference_hz(speech.plan.sentences[0].delivery.voice)
    assert wanted_hz < 150
    assert summary(speech)[0] == pytest.approx(12 * np.log2(wanted_hz), abs=2)


def test_noise_is_no_voice(tts, tmp_path):
    write_audio(
        tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, 32000).astype(np.float32), 16000
    )
    with pytest.raises(InputError, match="voiced"):
        tts.speak(TEXT, voice_from=tmp_path / "hiss.wav")


def test_an_emotion_is_taken_from_clips_of_unseen_actors(tts, shared):
    clips = sorted((shared / "speech/crema_d/AudioWAV").glob("10[01][035]_I[WT]?_ANG_XX.opus"))
    clips = [clip for clip in clips if clip.name[:4] not in tts.voices]
    mixes = [tts.plan("Hi.", emotion_from=clip).sentences[0].delivery.emotion for clip in clips]
    totals = {emotion: sum(mix.get(emotion, 0) for mix in mixes) for emotion in tts.emotions}
    assert max(totals, key=totals.get) == "angry"
