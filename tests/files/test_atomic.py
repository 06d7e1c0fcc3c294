import errno
from pathlib import Path

import pytest

from emotts_jax.files import atomic


def test_makes_folders_and_leaves_only_the_file(tmp_path):
    atomic.write_text(tmp_path / "a" / "b.txt", "你好")
    assert [(path.name, path.read_bytes()) for path in (tmp_path / "a").iterdir()] == [
        ("b.txt", "你好".encode())
    ]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch, failure):
    def write_half(path, data):
        path.write_text("ha")
        raise failure

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(type(failure)):
        atomic.write_bytes(tmp_path / "a", b"half")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    atomic.write_text(tmp_path / "link", "new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    # The mode alone would not stop root.
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(PermissionError):
        atomic.write_text(tmp_path / "a", "new")
    assert (tmp_path / "a").read_text() == "old"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs a device that is always full.")
def test_a_full_disk_is_an_os_error_though_a_library_calls_it_otherwise():
    from array_record.python.array_record_module import ArrayRecordWriter

    with pytest.raises(OSError, match="No space left on device: 'data'"), atomic.naming_a_full_disk("data"):
        records = ArrayRecordWriter("/dev/full", "group_size:1,uncompressed")
        records.write(b"record")
        records.close()
    with pytest.raises(ValueError, match="a bug"), atomic.naming_a_full_disk("data"):
        raise ValueError("a bug")
