from collections import Counter

import pytest

from emotts_jax.corpus.read import read_corpora
from emotts_jax.errors import InputError, InputWarning


@pytest.fixture
def make(tmp_path):
    """Writes recordings, which are empty since none is opened, and a dictionary of other files."""

    def write(audio, files=()):
        for name, content in (dict.fromkeys(audio.split(), "") | dict(files)).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


def fields(clips, names="id speaker text"):
    return [tuple(getattr(clip, name) for name in names.split()) for clip in clips]


LAYOUTS = {
    "folder": (
        "Ann/a.flac",
        {"Ann/a.txt": "One,\r\ntwo.\r\n".encode("utf-16"), "Ann/README.txt": "x"},
        ("a", "ann", "One, two."),
    ),
    "ljspeech": (
        "x/wavs/LJ001-0001.wav",
        {"x/metadata.csv": 'LJ001-0001|"In 1|"In one\n\n'},
        ("LJ001-0001", "ljspeech", '"In one'),
    ),
    "like ljspeech": ("ann/wavs/a.wav", {"ann/metadata.csv": "wavs/a.wav|Hi."}, ("a", "ann", "Hi.")),
    "arctic": (
        "cmu_us_slt_arctic/wav/a1.wav",
        {"cmu_us_slt_arctic/etc/txt.done.data": '( a1 "A \\"b\\"." )'},
        ("a1", "slt", 'A "b".'),
    ),
    "librispeech": (
        "dev/84/1/84-1-0.flac",
        {"dev/84/1/84-1.trans.txt": "84-1-0 GO ON"},
        ("84-1-0", "84", "GO ON"),
    ),
    "libritts": (
        "84/1/84_1_0.wav",
        {"84/1/84_1_0.normalized.txt": "One.", "84/1/84_1_0.original.txt": "1."},
        ("84_1_0", "84", "One."),
    ),
    "vctk": (
        "wav48_silence_trimmed/p225/p225_001_mic1.flac wav48_silence_trimmed/p225/p225_001_mic2.flac",
        {"txt/p225/p225_001.txt": "Hi.\n"},
        ("p225_001_mic1", "p225", "Hi."),
    ),
    "crema_d": (
        "AudioWAV/1040_TSI_SAD_X.wav AudioMP3/1040_TSI_SAD_X.mp3",
        {},
        ("1040_TSI_SAD_X", "1040", "The surface is slick."),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(make, layout):
    audio, files, expected = LAYOUTS[layout]
    clips, rejections = read_corpora([make(audio, files)])
    assert (fields(clips), rejections) == ([expected], [])


def test_a_middle_column_of_speakers_is_not_merged(make):
    root = make("wavs/a.wav wavs/b.wav wavs/c.wav", {"metadata.csv": "a|Ann|One\nb|Ann|Two\nc|Bo|Three"})
    clips, _ = read_corpora([root / "metadata.csv"])
    assert fields(clips) == [("a", "ann", "One"), ("b", "ann", "Two"), ("c", "bo", "Three")]


@pytest.mark.parametrize("header", ["", "audio|Text|emotion\n"])
def test_a_last_column_of_labels_is_not_taken_for_the_text(make, header):
    root = make("wavs/a.wav wavs/b.wav", {"metadata.csv": header + "a|One|happy\nb|Two|happy"})
    with pytest.raises(InputError, match="labels such as 'happy'"):
        read_corpora([root])


def test_esd_mixes_encodings_and_depths(make):
    files = {
        "0001/0001.txt": "0001_1\t打远一看。\t中立\n".encode("gb2312"),
        "0011/0011.txt": "0011_1\tI did go.\tSurprise\n\n0011_2\tSo sad Angry\n".encode("utf-16"),
    }
    root = make("0001/Neutral/0001_1.wav 0011/Surprise/train/0011_1.wav 0011/Angry/0011_2.wav", files)
    assert sorted(fields(read_corpora([root])[0], "speaker text emotion language")) == [
        ("0001", "打远一看。", "neutral", "zh"),
        ("0011", "I did go.", "surprised", "en"),
        ("0011", "So sad", "angry", "en"),
    ]


def test_mandarin_corpora_keep_their_pinyin_and_breaks(make):
    files = {
        "a/train/content.txt": "SSB1.wav\t在 zai4 哪儿 nar3\n",
        "b/ProsodyLabeling/1.txt": "000001\t你好#2，哪儿#4。\r\n\tni6 hao3 nar3\r\n"
        "000002\t好的#4\r\n\thao3\r\n",
    }
    clips, _ = read_corpora([make("a/train/wav/SSB0139/SSB1.wav b/Wave/000001.wav b/Wave/000002.wav", files)])
    assert fields(clips, "speaker text readings") == [
        ("ssb0139", "在哪儿", ("zai4", "nar3", "r5")),
        ("baker", "你好#2，哪儿#4。", ("ni2", "hao3", "nar3", "r5")),
        ("baker", "好的#4", None),
    ]


def test_crema_d_intensity_is_what_listeners_heard(make):
    votes = ["A,95", "A,30", "A:D,50:60", "D,70", "N,70"]
    rows = "".join(f"100{actor}_IEO_ANG_HI,{vote}\n" for actor, vote in enumerate(votes))
    audio = [f"100{actor}_IEO_ANG_HI" for actor in range(5)] + ["1005_IEO_ANG_LO", "1006_TIE_ANG_XX"]
    root = make(
        " ".join(f"AudioWAV/{name}.wav" for name in audio),
        {"processedResults/summaryTable.csv": "FileName,VoiceVote,VoiceLevel\n" + rows},
    )
    for path in (root, root / "AudioWAV"):
        assert [clip.intensity for clip in read_corpora([path])[0]] == [1.25, 0.8, 0.7, 0.55, 0.35, 0.6, None]


def test_manifest_cells(make):
    table = (
        "Takes\nAudio;Text;Speaker;Emotion;Intensity;Notes\nw\\a.wav;Hi;Ann;Mad;0,5;x\nw/b.wav;Ho;ANN;;;\n"
    )
    root = make("w/a.wav w/b.wav", {"takes.csv": table.encode("utf-8-sig")})
    for path in (root / "takes.csv", root):
        clips, rejections = read_corpora([path])
        assert fields(clips, "speaker emotion intensity") == [("ann", "angry", 0.5), ("ann", None, None)]
        assert not rejections


def test_a_manifest_without_an_emotion_column_is_neutral(make):
    root = make("a.wav", {"m.jsonl": '{"audio": "a.wav", "text": "Hi", "speaker": 7}'})
    assert fields(read_corpora([root / "m.jsonl"])[0], "speaker emotion") == [("7", "neutral")]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("c.wav,Hi,ann,", "does not exist"),
        ("b.wav,Hi,,", "speaker is empty"),
        ("b.wav,,ann,", "No text"),
        ("b.wav,Hi,ann,NaN", "not a number"),
        ("b.wav,Hi,ann,80", "must be from"),
        ("b.wav,Well, hi,ann,1", "line 2: It has 5 cells"),
        ("a.wav,Hi,ann,", "listed twice"),
    ],
)
def test_a_bad_row_is_rejected_alone(make, row, reason):
    root = make("a.wav b.wav", {"m.csv": f"audio,text,speaker,intensity\n{row}\na.wav,Hi,ann,\n"})
    clips, (rejection,) = read_corpora([root / "m.csv"])
    assert fields(clips) == [("a", "ann", "Hi")]
    assert reason in rejection.reason


def test_nothing_is_dropped_silently(make):
    root = make("ann/a.flac ann/a.wav ann/b.wav ann/._a.wav", {"ann/a.txt": "Hi", "ann/c.txt": "Ho"})
    clips, rejections = read_corpora([root])
    assert fields(clips) == [("a", "ann", "Hi")]
    assert sorted((item.id, item.reason[:7]) for item in rejections) == [
        ("a", "Duplica"),
        ("b", "No text"),
        ("c", "No audi"),
    ]
    assert fields(read_corpora([root], need_text=False)[0], "id text") == [("a", "Hi"), ("b", "")]


def test_ids_are_qualified_only_as_far_as_needed(make):
    rows = ["x/a.wav,ann", "x/b.wav,ann", "y/B.wav,../bo", "x/c.wav,ann", "y/c.wav,ann"]
    root = make(" ".join(row.split(",")[0] for row in rows), {"m.csv": "\n".join(["audio,speaker", *rows])})
    clips, _ = read_corpora([root / "m.csv"], need_text=False)
    assert [clip.id for clip in clips] == ["a", "ann_b", "_bo_B", "ann_x_c", "ann_y_c"]


def test_two_corporas_speakers_are_not_merged(make):
    root = make("c/AudioWAV/1064_IEO_NEU_XX.wav l/1064-1-0.flac", {"l/1064-1.trans.txt": "1064-1-0 GO"})
    with pytest.warns(InputWarning, match="Different people"):
        clips, _ = read_corpora([root])
    assert [clip.speaker for clip in clips] == ["crema_d_1064", "librispeech_1064"]


def test_textgrids_are_taken_only_where_the_user_put_them(make):
    files = {f"ann/{name}.txt": "Hi" for name in "ab"} | {"ann/a.TextGrid": "", "ann/TextGrid/b.TextGrid": ""}
    root = make("ann/a.wav ann/b.wav", files)
    beside, apart = str(root / "ann/a.TextGrid"), str(root / "ann/TextGrid/b.TextGrid")
    assert fields(read_corpora([root])[0], "textgrid") == [(beside,), (None,)]
    clips, _ = read_corpora([root], textgrids=root / "ann/TextGrid")
    assert fields(clips, "textgrid") == [(beside,), (apart,)]


def test_links_are_followed_but_not_in_circles(make):
    root = make("store/a.wav", {"store/a.txt": "Hi", "corpus/notes.md": ""})
    (root / "corpus/ann").symlink_to(root / "store")
    (root / "store/again").symlink_to(root / "corpus")
    assert fields(read_corpora([root / "corpus"])[0]) == [("a", "ann", "Hi")]


@pytest.mark.parametrize(
    ("path", "message"),
    [("absent", "does not exist"), ("empty", "no recordings"), ("c", "no 'speaker' column")],
)
def test_what_is_no_corpus_says_why(make, path, message):
    root = make("c/a.wav", {"empty/notes.md": "", "c/manifest.csv": "audio,text\na.wav,Hi"})
    with pytest.raises(InputError, match=message):
        read_corpora([root / path])


def test_the_public_corpora(shared):
    clips, rejections = read_corpora([shared / "speech"])
    assert not rejections
    counts = {
        "aishell3": 490,
        "cmu_arctic": 2144,
        "crema_d": 4989,
        "kathleen": 1072,
        "librispeech": 794,
        "ljspeech": 100,
    }
    assert Counter(clip.corpus for clip in clips) == counts
    assert {"LJ001-0001", "slt_arctic_a0001"} <= {clip.id for clip in clips}
    assert all(clip.textgrid is None and bool(clip.readings) == (clip.language == "zh") for clip in clips)
