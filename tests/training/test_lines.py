from etils import epath

from emotts_jax.training.lines import Lines
from emotts_jax.training.workdir import Workdir


def test_a_new_run_keeps_a_file_that_it_finds_under_its_logs_name(tmp_path):
    found = ['{"accuracy": 1}\n3\n', '{"step": 9}\n']
    for text in found:
        (tmp_path / "metrics.jsonl").write_text(text)
        with Workdir(epath.Path(tmp_path), keep=1) as workdir:
            Lines(workdir, "metrics.jsonl", 0).add({"step": 1})
    assert (tmp_path / "metrics.jsonl").read_text() == '{"step": 1}\n'
    assert [(tmp_path / f"metrics.jsonl.{number}.old").read_text() for number in (1, 2)] == found
