import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emotts_jax.errors import InputError
from emotts_jax.files.text import decode_text, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("text", ["你好", "word,reading\n重庆,chong2 qing4\n", "Hi", ""])
def test_short_files_in_each_encoding(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize("text", ["Café au lait.", "It’s late.", "Créée à 20°C.", "He said “no” — twice…"])
def test_windows_1252(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize("text", ["It’s late.", "SQL,sequel\n重庆,chong2 qing4", "SQL,sequel\n乐,yue4"])
def test_english_in_gb_18030_is_right_or_refused(text):
    text = f"word,pronunciation\n{text}"
    with contextlib.suppress(InputError):
        assert decode_text(text.encode("gb18030")) == text


def test_the_end_of_a_long_file_counts():
    assert decode_text(b"Hello there. " * 20000 + "你好".encode()).endswith("你好")


@given(st.text(st.sampled_from("ab ,.é°’—你好重庆の🙂\n")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode_text(text.encode()) == text


def test_refusals_name_the_cause(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0")
    with pytest.raises(InputError, match="not text"):
        read_text(tmp_path / "a.wav")
    with pytest.raises(InputError, match="limit is 4"):
        read_text(tmp_path / "a.wav", max_bytes=4)
    for path in (tmp_path / "absent.txt", tmp_path):
        with pytest.raises(InputError, match="cannot be read"):
            read_text(path)
