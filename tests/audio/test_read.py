import numpy as np
import pytest
import soundfile

from emotts_jax.audio.read import read_audio
from emotts_jax.audio.write import encode_chunks
from emotts_jax.errors import InputError

TONE = np.sin(np.arange(16000, dtype=np.float32) / 9) / 2


@pytest.mark.parametrize(("gains", "gain"), [((1, 1), 1), ((1, 0), 0.5), ((1, -0.95), 1)])
def test_channels_are_averaged_unless_they_cancel(tmp_path, gains, gain):
    soundfile.write(tmp_path / "a.wav", np.outer(TONE, gains), 16000)
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav", 16000), gain * TONE, atol=1e-4)


@pytest.mark.parametrize(
    ("suffix", "cause"),
    [
        ("wav", "cut short: 20%"),
        ("aiff", "cut short: 20%"),
        ("flac", "cannot be read"),
        ("ogg", "cut short"),
        ("mp3", "cut short"),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, suffix, cause):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, np.tile(TONE, 10), 16000)
    assert len(read_audio(path, 16000)) == 10 * len(TONE)
    path.write_bytes(path.read_bytes()[: round(0.8 * path.stat().st_size)])
    with pytest.raises(InputError, match=cause):
        read_audio(path, 16000)


def test_a_stream_is_not_taken_for_a_truncated_or_an_endless_file(tmp_path):
    for format in ("wav", "flac", "mp3", "opus"):
        (tmp_path / f"a.{format}").write_bytes(b"".join(encode_chunks([TONE], 16000, format)))
    assert len(read_audio(tmp_path / "a.wav", 16000)) == len(TONE)
    assert all(len(read_audio(tmp_path / name, 16000)) >= len(TONE) for name in ("a.mp3", "a.opus"))
    with pytest.raises(InputError, match="does not state its length"):
        read_audio(tmp_path / "a.flac", 16000)


def test_floats_may_pass_full_scale_but_not_be_integers(tmp_path):
    soundfile.write(tmp_path / "hot.wav", 4 * TONE, 16000, "FLOAT")
    np.testing.assert_array_equal(read_audio(tmp_path / "hot.wav", 16000), 4 * TONE)
    soundfile.write(tmp_path / "unscaled.wav", 32768 * TONE, 16000, "FLOAT")
    with pytest.raises(InputError, match="from -1 to 1"):
        read_audio(tmp_path / "unscaled.wav", 16000)
