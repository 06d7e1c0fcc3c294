"""Neither a command, a full disk nor Ctrl-C takes a user's file or finished work."""

import errno
from pathlib import Path

import pytest
from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.cli.main import main

FULL_DISK = OSError(errno.ENOSPC, "No space left on device")
FAILURES = pytest.mark.parametrize(("failure", "status"), [(FULL_DISK, 2), (KeyboardInterrupt(), 130)])


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def fail_at(monkeypatch, name, failure):
    """Makes `failure` strike just before the file `name` would be whole."""
    replace = Path.replace

    def failing(partial, target):
        if Path(target).name == name:
            raise failure
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", failing)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("say Hi. --voice-from me.wav -o ./me.wav", "me.wav"),
        ("say Hi. --music song.mp3 -o song.mp3", "song.mp3"),
        ("say -f book.txt --plan-out book.txt -o a.wav", "book.txt"),
        ("say --plan p.json --times p.json -o a.wav", "p.json"),
        ("say Hi. --plan-out p.json --times p.json -o a.wav", "p.json"),
        ("decode r.txt --out .", "0001.wav"),
        ("decode r.txt --out . --mels", "0001.mel.npy"),
        ("decode r.txt --out .", "results.jsonl"),
        ("decode r.txt --out . --shard 0/2", "results.jsonl"),
        ("eval --out .", "report.json"),
        ("eval --out .", "report.html"),
        ("quickstart --out .", "corpus/manifest.jsonl"),
        ("export --out .", "README.md"),
        ("label r.txt --out m.csv", "m.csv"),
    ],
)
def test_a_users_file_is_not_replaced(command, name, capsys):
    Path("r.txt").write_text("One.")
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text('3\n{"file": "mine"}\n')
    before = files()
    assert main(command.split()) == 2
    assert files() == before
    assert Path(name).name in (error := capsys.readouterr().err) or "other files" in error


def test_decode_tells_its_own_files_from_the_users_in_one_folder():
    for name in ("a", "b", "mine"):
        Path(f"{name}.csv").write_text(f"id,text\n{name},Hi.")
    Path("mine.wav").write_text("mine")
    assert [main(["decode", f"{name}.csv", "--out", "."]) for name in ("a", "b", "a", "mine")] == [0, 0, 0, 2]
    assert Path("mine.wav").read_text() == "mine"
    assert main(["decode", "mine.csv", "--out", ".", "--overwrite"]) == 0
    assert Path("mine.wav").read_bytes() == Path("a.wav").read_bytes()


@FAILURES
def test_decode_keeps_what_it_finished_and_goes_on(monkeypatch, failure, status):
    Path("r.txt").write_text("One.\nTwo.\nThree.")
    with monkeypatch.context() as patch:
        fail_at(patch, "0003.wav", failure)
        assert main(["decode", "r.txt", "--out", "out"]) == status
    finished = {name: data for name, data in files().items() if name.endswith((".wav", ".partial"))}
    assert sorted(finished) == ["out/0001.wav", "out/0002.wav"]
    assert main(["decode", "r.txt", "--out", "out"]) == 0
    assert finished.items() <= files().items()
    assert files().keys() - finished.keys() == {"r.txt", "out/0003.wav", "out/results.jsonl"}


@FAILURES
@pytest.mark.parametrize(
    ("first", "again", "name"),
    [
        ("say One. -o a.wav", "say Two. -o a.wav", "a.wav"),
        ("export --out model", "export --out model --overwrite --dtype float32", "README.md"),
    ],
)
def test_what_was_to_be_replaced_stays_whole(monkeypatch, capsys, first, again, name, failure, status):
    assert main(first.split()) == 0
    before = files()
    fail_at(monkeypatch, name, failure)
    assert main(again.split()) == status
    assert files() == before
    assert ("No space left" if status == 2 else "interrupted") in capsys.readouterr().err


def test_a_full_disk_under_orbax_is_no_traceback(tts, monkeypatch, capsys):
    def as_tensorstore_does(*_, **__):
        raise ValueError("RESOURCE_EXHAUSTED: Error writing [OS error 28: ENOSPC No space left on device]")

    monkeypatch.setattr("orbax.checkpoint.v1.save_checkpointables", as_tensorstore_does)
    monkeypatch.setattr("orbax.checkpoint.v1.training.Checkpointer.save_checkpointables", as_tensorstore_does)
    assert main(["export", "--out", "model"]) == 2
    assert "No space left" in capsys.readouterr().err
    with pytest.raises(OSError, match="No space left"):
        store.write_step(epath.Path("run"), tts.bundle, [])
