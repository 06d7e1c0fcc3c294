import gc
import re
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emotts_jax.errors import InputError, unknown_name
from emotts_jax.plan import file, timing
from emotts_jax.plan.plan import Delivery, Sentence
from emotts_jax.synthesis.ssml import is_ssml, plan_ssml
from emotts_jax.text.front_end import read

REFERENCE_HZ = {"slt": 200.0, "bdl": 100.0}


def predict(sentences):
    """Stands in for the model."""
    for sentence in sentences:
        if sentence.delivery.voice not in REFERENCE_HZ:
            raise unknown_name("voice", sentence.delivery.voice, REFERENCE_HZ)
        for phone in sentence.phones():
            phone.duration_ms = 100.0
        for syllable in sentence.syllables():
            syllable.pitch_semitones = [-1.0, 1.0, 1.0, -1.0]
        for word in sentence.words:
            if "pause_ms" not in word.fixed:
                word.pause_ms = 200.0 if word.punctuation else 0.0
        sentence.stale = False


def whole(document):
    return plan_ssml(document, Delivery("slt"), predict, reference_hz=REFERENCE_HZ.get)


def plan(body):
    return whole(f"<speak>{body}</speak>")


def phones(word):
    return " ".join(phone.symbol for syllable in word.syllables for phone in syllable.phones)


def sounds(sentences):
    return [[(phones(word), word.punctuation) for word in sentence.words] for sentence in sentences]


def plain(text, language=None):
    return sounds(Sentence.from_text(sentence) for sentence in read(text, language=language))


def middle_word(opening):
    """The word `won`, inside an element, after checking that its neighbours are untouched."""
    first, word, last = plan(f"We <{opening}>won</{opening.split()[0]}> today.").words()
    assert all(not syllable.fixed for syllable in first.syllables + last.syllables)
    return word


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "Is it <emphasis>the</emphasis>\n\n <prosody rate='fast'>end</prosody>? Yes.",
            "Is it the end? Yes.",
        ),
        ("It is un<emphasis>believ</emphasis>able.", "It is unbelievable."),
        ("Ask the <sub alias='open web group'>OWG</sub>, please.", "Ask the open web group, please."),
        ("Wait<break/>now.<!-- not this -->", "Wait now."),
        ("<![CDATA[It is]]> n&#111;t so.", "It is not so."),
        ("Room <say-as interpret-as='digits'>215</say-as>.", "Room two one five."),
        ("The <say-as interpret-as='ordinal'>22</say-as> day.", "The twenty-second day."),
        (
            "<say-as interpret-as='date' format='dd/mm/yyyy'>3/4/1999</say-as>",
            "April third, nineteen ninety-nine",
        ),
        ("Spell <say-as interpret-as='characters'>cab</say-as> now.", "Spell C-A-B now."),
        ("他是<say-as interpret-as='ordinal'>2</say-as>名。", "他是第2名。"),
        ("你<prosody pitch='high'>好</prosody>吗？", "你好吗？"),
    ],
)
def test_inline_markup_reads_as_the_plain_text_does(body, text):
    assert sounds(plan(body).sentences) == plain(text)


def test_spans_index_the_document_and_subtitles_show_no_markup():
    document = (
        '\n<?xml version="1.0" encoding="UTF-16"?>\r\n<speak xmlns="http://www.w3.org/2001/10/synthesis">“Ask'
        "\r\n<sub alias='the web'> WWW </sub> c&#97;fé <emphasis>now</emphasis>.”</speak>"
    )
    planned = whole(document)
    assert is_ssml(document) and not is_ssml("<b>Hello</b>")
    assert [document[slice(*word.span)] for word in planned.words()] == [
        "Ask",
        "WWW",
        "WWW",
        "c&#97;fé",
        "now",
    ]
    assert "\n“Ask WWW café now.”\n" in timing.format_times(planned, 10, "srt")
    assert file.loads(file.dumps(planned)) == planned


def test_a_dialogue_has_a_sentence_for_each_delivery():
    planned = plan(
        "<p><voice name='bdl'><emotion name='Anger' intensity='1.5'>Get out</emotion></voice>! "
        "<s>She smiled</s></p><p>I was calm <emotion name='happy:3,sad:1'>and then</emotion>.</p>"
    )
    assert [(s.text, s.delivery, s.ends_paragraph) for s in planned.sentences] == [
        ("Get out!", Delivery("bdl", {"angry": 1}, intensity=1.5), False),
        ("She smiled", Delivery("slt"), True),
        ("I was calm", Delivery("slt"), False),
        ("and then.", Delivery("slt", {"happy": 0.75, "sad": 0.25}), False),
    ]
    calm = planned.sentences[2].words[-1]
    assert (calm.boundary, calm.break_index, calm.pause_ms) == ("level", 2, 0)


def test_breaks():
    planned = plan(
        "<break time='1s'/>One<break time='250ms'/><break time='0.5s'/>two,<break strength='none'/> three. "
        "<break strength='x-strong'/>Four"
    )
    assert planned.sentences[0].lead_ms == 1000
    assert [word.pause_ms for word in planned.words()] == [750, 0, 1000, 0]
    assert [word.break_index for word in planned.sentences[0].words[:2]] == [3, 1]


@pytest.mark.parametrize(
    ("attributes", "semitones", "energy_db", "duration_ms"),
    [
        ("pitch='+2st' volume='-6dB' rate='50%'", 2, -6, 600),
        ("pitch='-50%' volume='loud' rate='+50%'", -12, 4, 200),
        ("pitch='400Hz' volume='+100%' rate='2'", 12, 6.02, 150),
        ("pitch='-100Hz' duration='0.9s' rate='fast'", -12, 0, 900),
        ("contour='(0%,+4st) (100%,-2st)' volume='silent'", 1, -100, 300),
    ],
)
def test_prosody(attributes, semitones, energy_db, duration_ms):
    (syllable,) = middle_word(f"prosody {attributes}").syllables
    found = (fmean(syllable.pitch_semitones), syllable.energy_db, syllable.duration_ms)
    assert found == pytest.approx((semitones, energy_db, duration_ms), abs=0.01)
    assert "pitch_semitones" in syllable.fixed


def test_range_and_emphasis():
    assert middle_word("prosody range='200%'").syllables[0].pitch_semitones == [-2, 2, 2, -2]
    word = middle_word("emphasis level='strong'")
    assert (word.accent, word.fixed, word.syllables[0].energy_db) == ("rising", {"accent"}, 3)


def test_nested_prosody_adds_up_and_hertz_follow_the_voice():
    we, won, go = plan(
        "<prosody pitch='+2st'>We <prosody pitch='+3st'>won</prosody></prosody>. "
        "<voice name='bdl'><prosody pitch='200Hz'>Go</prosody></voice>"
    ).words()
    assert [fmean(word.syllables[0].pitch_semitones) for word in (we, won, go)] == [2, 5, 12]


def test_a_duration_covers_the_silences_inside_and_keeps_typed_breaks():
    planned = plan("<prosody duration='4s'>We won. Go<break time='700ms'/> on, now</prosody>.")
    words = timing.times(planned, 10)["words"]
    assert words[-1]["end"] - words[0]["start"] == pytest.approx(4, abs=0.011)
    assert planned.sentences[1].words[0].pause_ms == 700


@pytest.mark.parametrize("attributes", ["ph='təˈmɑːtoʊ'", "alphabet='arpabet' ph='t ah0 m aa1 t ow0'"])
def test_an_english_pronunciation(attributes):
    planned = plan(f"Dr. <phoneme {attributes}>Tomato</phoneme>'s <phoneme ph='N AY1 S'>X.</phoneme>-based")
    (sentence,) = planned.sentences
    word = sentence.words[1]
    assert (word.text, phones(word)) == ("Tomato's", "T AH M AA T OW Z")
    assert [syllable.tone for syllable in word.syllables] == [0, 1, 0]
    assert phones(sentence.words[2]) == "N AY S"


@pytest.mark.parametrize("pinyin", ["xing2", "xíng"])
def test_one_mandarin_character_is_changed_inside_its_word(pinyin):
    *_, word = plan(f"我去银<emphasis><phoneme ph='{pinyin}'>行</phoneme></emphasis>。").words()
    assert (word.text, phones(word)) == ("银行", " ".join(plain(text)[0][0][0] for text in "银形"))
    assert [syllable.energy_db for syllable in word.syllables] == [0, 1.5]


def test_a_short_break_inside_a_mandarin_word_keeps_its_readings():
    (sentence,) = plan("去银<break time='150ms'/>行。").sentences
    assert [(word.text, word.pause_ms) for word in sentence.words[-2:]] == [("银", 150), ("行", 200)]
    assert (sentence.text, phones(sentence.words[-1])) == ("去银行。", plain("航")[0][0][0])


def test_a_spelt_letter_adds_no_pause_and_an_ending_joins_its_word():
    _, letter, word = plan(
        "Plan <say-as interpret-as='characters'>a</say-as> <phoneme ph='æp'>app</phoneme>s"
    ).words()
    assert (phones(letter), letter.punctuation, phones(word)) == ("EY", "", "AE P S")


def test_lang_reads_digits_in_its_language_within_one_sentence():
    (sentence,) = plan("Say <lang xml:lang='zh-CN'>8</lang>, not 8.").sentences
    assert [(word.language, word.punctuation) for word in sentence.words] == [
        ("en", ""),
        ("zh", ","),
        ("en", ""),
        ("en", "."),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "好\n é <emphasys>a</emphasys>",
            "line 2, column 4: Unknown element 'emphasys'. Did you mean 'emphasis'",
        ),
        ("<s>好</p>", "line 1, column 14: Broken markup: mismatched tag"),
        ("a &secret; b", "column 10: Broken markup: undefined entity"),
        ("a \ud800", "column 10: Broken markup"),
        ("a <voice name='bld'>b</voice>", "column 10: Unknown voice 'bld'"),
        ("<prosody speed='2'>a</prosody>", "Unknown attribute of <prosody>"),
        ("<prosody rate='0%'>a</prosody>", "column 8: rate must be"),
        ("<prosody pitch='nan'>a</prosody>", "Unknown pitch"),
        ("<prosody pitch='-300Hz'>a</prosody>", "column 8: The pitch in hertz"),
        ("<prosody duration='1ms'>a</prosody>", "duration must be from 25 to 400 ms"),
        ("a<break time='5'/>", "like 500ms"),
        ("a<break time='40s'/><break time='40s'/>", "column 28: pause_ms"),
        ("<break>a</break>", "cannot hold text"),
        ("<emotion name='sad:x'>a</emotion>", "not an emotion and its weight"),
        ("<sub>a</sub>", "needs the attribute alias"),
        ("<sub alias='a'><s>b</s></sub>", "cannot hold <s>"),
        ("<phoneme alphabet='ipa' ph='q!'>a</phoneme>", "not an IPA symbol"),
        ("<say-as interpret-as='date'>13/13/2020</say-as>", "cannot be said as date"),
        ("<lang xml:lang='fr'>a</lang>", "Unknown language"),
        ("<s>" * 40, "nested more than 32"),
        ("<break/> ...", "nothing to speak"),
    ],
)
def test_a_mistake_is_named_with_its_position(body, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(body)


def test_entities_are_never_expanded_and_size_is_bounded(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    with pytest.raises(InputError, match="line 1, column 1: A DOCTYPE is not allowed"):
        whole(f'<!DOCTYPE speak [<!ENTITY a SYSTEM "{(tmp_path / "secret").as_uri()}">]><speak>&a;</speak>')
    with pytest.raises(InputError, match="the limit is 500,000"):
        plan("a" * 500_000)


def test_the_collector_rests_while_a_document_is_planned_and_then_goes_on():
    runs = []
    gc.callbacks.append(lambda phase, _: runs.append(phase))
    try:
        plan("We <emphasis>won</emphasis>. " * 200)
        with pytest.raises(InputError):
            plan("<s>")
    finally:
        gc.callbacks.pop()
    assert gc.isenabled() and runs.count("start") <= 2


OPENINGS = [
    *(
        "s",
        "p",
        "emphasis",
        "voice name='bdl'",
        "emotion name='sad'",
        "lang xml:lang='zh'",
        "sub alias='a b'",
    ),
    *("lang xml:lang='en'", "prosody rate='slow' pitch='+9Hz'", "prosody duration='1s'", "phoneme ph='AY1'"),
    *("phoneme ph='er2'", "say-as interpret-as='characters'", "say-as interpret-as='date'"),
]
LEAVES = ["go", " ", ". ", "12", "好", "儿", "哪", "'s", "-", "&amp;", '"', "\n", "<break/>", "#2", "$"]
BODIES = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.builds(lambda tag, body: f"<{tag}>{body}</{tag.split()[0]}>", st.sampled_from(OPENINGS), inner)
    ),
    max_leaves=10,
)


@pytest.mark.filterwarnings("ignore::emotts_jax.errors.InputWarning")
@settings(max_examples=300)
@given(BODIES)
def test_any_document_gives_a_valid_plan_or_an_input_error(body):
    try:
        planned = plan(body)
    except InputError:
        return
    spans = [word.span for word in planned.words()]
    assert spans == sorted(spans) and not any(sentence.stale for sentence in planned.sentences)
    assert file.loads(file.dumps(planned)) == planned
    assert timing.format_times(planned, 10, "vtt").count("-->") >= len(planned.sentences)
