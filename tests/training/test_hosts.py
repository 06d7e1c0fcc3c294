"""Real processes over loopback. Nothing here detects a cluster."""

import json
import shutil

import pytest

from emotts_jax.errors import InputError
from emotts_jax.training import hosts
from tests.training import toy
from tools.check_resumption import differences, ends, finish, job


def twelve_steps(data):
    return [*toy.command(data), "--steps=12"]


def endless(data):
    return [*toy.command(data), "--steps=1000000"]


def wait_for_a_step(leader):
    assert any(line.startswith("step ") for line in leader.stderr)


def assert_same_steps(workdir, reference):
    lines, expected = toy.lines(workdir), toy.lines(reference)
    assert [(line["step"], line["rows"]) for line in lines] == [
        (line["step"], line["rows"]) for line in expected
    ]
    assert all(difference < 1e-5 for difference in differences(workdir, reference))


@pytest.fixture(scope="module")
def on_one_host(tiny_data, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("one") / "run"
    finish(twelve_steps(tiny_data), workdir, processes=1, devices=4)
    return workdir


@pytest.fixture(scope="module")
def on_two_hosts(tiny_data, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("two") / "run"
    finish(twelve_steps(tiny_data), workdir, processes=2, devices=2)
    return workdir


def test_two_hosts_of_two_devices_match_one_of_four(on_one_host, on_two_hosts):
    assert_same_steps(on_two_hosts, on_one_host)


def test_each_host_reads_only_its_rows(on_one_host, on_two_hosts):
    def rows(workdir, process):
        printed = workdir.with_suffix(f".{process}.out").read_text().splitlines()
        return [json.loads(line)["rows"] for line in printed if line.startswith("{")]

    whole = rows(on_one_host, 0)
    assert len(whole) == 12
    assert rows(on_two_hosts, 0) == [batch[: len(batch) // 2] for batch in whole]
    assert rows(on_two_hosts, 1) == [batch[len(batch) // 2 :] for batch in whole]


@pytest.mark.parametrize("processes", [1, 4])
def test_a_run_saved_on_two_hosts_resumes_on_others(
    tiny_data, on_one_host, on_two_hosts, tmp_path, processes
):
    workdir = shutil.copytree(on_two_hosts, tmp_path / "run")
    shutil.rmtree(workdir / "checkpoints/12")
    finish(twelve_steps(tiny_data), workdir, processes, devices=1)
    assert toy.lines(workdir)[9] == toy.lines(on_two_hosts)[9]
    assert_same_steps(workdir, on_one_host)


def test_sigterm_to_one_host_saves_and_ends_all(tiny_data, tmp_path):
    with job([*endless(tiny_data), "--config.checkpoints.every_steps=0"], tmp_path / "run", 2, 2) as both:
        wait_for_a_step(both[0])
        both[1].terminate()
        statuses, said = ends(both)
    assert statuses == [143, 143], said
    assert toy.saved_steps(tmp_path / "run") == {str(toy.lines(tmp_path / "run")[-1]["step"])}


def test_one_host_dying_ends_the_other(tiny_data, tmp_path):
    with job(endless(tiny_data), tmp_path / "run", 2, 2) as both:
        wait_for_a_step(both[0])
        both[1].kill()
        statuses, said = ends(both)
    assert statuses[0] != 0, said


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (("127.0.0.1:1", None, None), "go together"),
        (("127.0.0.1", 2, 0), "HOST:PORT"),
        (("127.0.0.1:1", 2, 2), "counts from 0"),
    ],
)
def test_a_job_described_wrongly_is_refused(described, cause):
    with pytest.raises(InputError, match=cause):
        hosts.join(False, *described)
