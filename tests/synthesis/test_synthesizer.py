import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emotts_jax import InputError, Request, Synthesizer
from emotts_jax.data import script
from emotts_jax.errors import InputWarning
from emotts_jax.plan import edit, file
from emotts_jax.synthesis.silences import Silences

TEXT = "The orange cat slept on a warm stone wall."
STORY = "It was late. Nobody came, so we left!\n\n第二天下雨了。"


def difference_db(first, second):
    assert len(first) == len(second)
    return 10 * np.log10(np.mean((first - second) ** 2) / np.mean(first**2) + 1e-20)


def test_a_sentence_is_the_same_alone_and_in_a_batch(tts):
    request = Request(TEXT, "bdl", "happy", seed=3)
    alone = tts.speak_batch([request])[0].audio
    others = [Request("Yes. " * count, "slt", "angry") for count in range(1, 9)]
    assert difference_db(alone, tts.speak_batch([*others, request, "No."])[-2].audio) < -60


def test_a_sentence_is_the_same_beside_one_that_needs_the_longest_row(tts):
    beside, long = tts.speak_batch([TEXT, Request("Go on, " * 20, rate=0.5)])
    assert long.seconds > 21
    assert difference_db(tts.speak(TEXT).audio, beside.audio) < -60


@pytest.mark.parametrize("bucket", [512, 1024])
def test_a_row_of_2048_gives_every_bit_that_a_shorter_one_does(tts, bucket):
    """It stands in for them while they compile, so the audio would otherwise depend on the timing."""
    requests = [Request(TEXT, "bdl", "happy", seed=seed) for seed in range(bucket // 512)]
    short, long = (Synthesizer(tts.bundle, buckets=(frames,)) for frames in (bucket, 2048))
    for own, padded in zip(short.speak_batch(requests), long.speak_batch(requests), strict=True):
        assert np.array_equal(own.audio, padded.audio)


def test_streamed_audio_is_the_whole_audio(tts):
    chunks = list(tts.stream(STORY, emotion="sad"))
    assert len(chunks) == 3
    assert difference_db(tts.speak(STORY, emotion="sad").audio, np.concatenate(chunks)) < -60


def test_a_plan_written_and_read_back_gives_the_same_audio(tts):
    speech = tts.speak(STORY, emotion="happy:0.7,sad:0.3", rate=1.3, pitch=-2, seed=1)
    assert np.array_equal(tts.render(file.loads(file.dumps(speech.plan))).audio, speech.audio)
    assert speech.seconds * 1000 == pytest.approx(speech.plan.duration_ms)


def test_rendering_in_another_voice_keeps_the_timing_and_the_plan(tts):
    speech = tts.speak(TEXT, voice="slt")
    other = tts.render(speech.plan, voice="BDL")
    assert difference_db(speech.audio, other.audio) > -3
    assert [each.plan.sentences[0].delivery.voice for each in (speech, other)] == ["slt", "bdl"]


def test_a_seed_picks_a_take(tts):
    takes = [file.dumps(tts.plan(TEXT, seed=seed)).split('"words"')[1] for seed in (1, 1, 2, None)]
    assert takes[0] == takes[1] and len(set(takes)) == 3


def test_a_label_edit_predicts_again_all_but_what_was_set(tts):
    plan = tts.plan(TEXT)
    sentence = plan.sentences[0]
    edit.set_energy(sentence, sentence.words[1].syllables[0], 7.0)
    edit.set_label(sentence, sentence.words[2], "break_index", 3)
    words = tts.render(plan).plan.sentences[0].words
    assert words[1].syllables[0].energy_db == 7.0
    assert words[2].pause_ms > sentence.words[2].pause_ms


def test_speech_fits_a_slot(tts):
    assert tts.speak(STORY, seconds=4.0).seconds == pytest.approx(4.0, abs=0.011)


def test_emotions_are_named_in_english_or_chinese(tts):
    assert {file.dumps(tts.plan(TEXT, emotion=name)) for name in ("angry", "Anger", "生气")} == {
        file.dumps(tts.plan(TEXT, emotion={"angry": 1}))
    }


def test_stronger_words_choose_a_stronger_emotion_voice(tts):
    strengths = dict(tts.cast.library.voices["angry"])
    mild, strong = (
        strengths[tts.plan(text, emotion="angry").sentences[0].delivery.emotion_voices["angry"]]
        for text in ("I am a little annoyed.", "I am absolutely FURIOUS!!!")
    )
    assert mild < strong


def test_only_a_voice_that_never_recorded_an_emotion_is_given_its_colour(tts):
    def added(voice, emotion):
        sentence = tts.plan("Go.", voice=voice, emotion=emotion).sentences[0]
        return tts.cast.arrays(sentence)["clip_envelope"][0] - np.float32(tts.cast.voice(voice).envelope)

    assert (
        not added("slt", "neutral").any() and not added(tts.cast.library.choices("angry")[0], "angry").any()
    )
    # A raised voice has less of its power in its lowest harmonics, and a sad one more.
    assert added("slt", "angry")[:8].mean() < 0 < added("slt", "sad")[:8].mean()


def test_an_english_emotion_keeps_the_shape_of_mandarin_tones(tts):
    def likeness(text):
        plans = [tts.plan(text, emotion=emotion) for emotion in ("neutral", "sad")]
        contours = [np.ravel([s.pitch_semitones for s in plan.sentences[0].syllables()]) for plan in plans]
        return np.corrcoef(contours)[0, 1]

    assert likeness("He is going to the market.") < 0.999 < likeness("他明天要去北京开会。")


def test_the_default_voice_speaks_the_language(tts):
    assert [tts.plan(text).sentences[0].delivery.voice for text in ("Hello.", "你好。")] == ["slt", "ssb0139"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": ""}, "nothing to speak"),
        ({"text": " ... !!! "}, "nothing to speak"),
        ({"text": "Привет"}, "Cyrillic"),
        ({"text": None}, "must be a string"),
        ({"voice": "katleen"}, "Did you mean 'kathleen'"),
        ({"emotion": "hapy"}, "Did you mean 'happy'"),
        ({"emotion": "sad", "emotion_voice": "slt"}, "recorded no sad"),
        ({"emotion_voice": "nobody"}, "Unknown voice"),
        ({"intensity": 3}, "from 0 to 2"),
        ({"pitch": float("nan")}, "pitch must be"),
        ({"rate": 0}, "rate must be"),
        ({"seed": 1.5}, "whole number"),
        ({"seconds": float("inf")}, "must be a number"),
        ({"voice": "slt", "voice_from": "a.wav"}, "not both"),
    ],
)
def test_mistakes_name_their_cause(tts, options, message):
    with pytest.raises(InputError, match=message):
        tts.speak(**{"text": TEXT} | options)


def test_a_language_that_the_model_lacks_is_an_error(tts):
    pytest.importorskip("pyopenjtalk")
    with pytest.raises(InputError, match="Japanese, and this model speaks only English and Mandarin"):
        tts.speak("明日は3時に東京へ行きます。")


def test_a_phone_that_never_trained_falls_back_with_a_warning(tts):
    sentence = tts.plan("Treasure.").sentences[0]
    symbols = tuple(symbol for symbol in tts.inventory.symbols if symbol != "ZH")
    with pytest.warns(InputWarning, match="never trained on 'ZH'"):
        script.Script(dataclasses.replace(tts.inventory, symbols=symbols)).text_arrays(sentence)


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 99)), min_size=1, max_size=6), st.integers(0, 30))
def test_silences_are_restored_around_phones_that_keep_their_times(words, lead):
    planned = np.array([lead, *np.ravel(words)])
    symbols = np.arange(len(planned)) % 2 * np.arange(len(planned))
    silences = Silences.of(planned, {"phone_labels": symbols[:, None]}, 10.0)
    assert silences.decoded.sum() % script.FRAME_MULTIPLE == 0
    restored = silences.restore(np.repeat(symbols, silences.decoded)[:, None], 0.0)
    assert np.array_equal(restored[:, 0], np.repeat(symbols, planned))
