import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emotts_jax.cli.main import main
from emotts_jax.launch import queued, watch
from emotts_jax.launch.job import Job, Place
from emotts_jax.launch.slices import SLICES

WHERE = ["launch", "--via", "queued-resources", "--project", "p", "--zone", "z", "--name", "run"]
SUBMIT = [*WHERE, "--accelerator=v4-16", "--image=us-docker.pkg.dev/p/r/i", "--no-check", "--poll-seconds=0"]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """A watch that would never end fails its test instead."""
    polls = iter(range(40))
    monkeypatch.setattr(watch.Watch, "_pause", lambda self: next(polls))
    monkeypatch.setattr(watch, "_MOST_SILENT_POLLS", 2)


def test_a_job_outlives_preemptions_and_gives_its_slice_back(cloud, train_args, capsys):
    cloud.set(events=["preempt", "lose the network", "sigterm", "finish"])
    assert main([*SUBMIT, "--spot", "--max-restarts=0", "--", *train_args]) == 0
    assert cloud["started"] == 6 * [["python", "-m", "emotts_jax", "train", "--distributed", *train_args]]
    assert [call for call in cloud["calls"] if call in ("create", "delete")] == 2 * ["create", "delete"]
    assert cloud["spot"] and cloud["resource"] is None and set(cloud["registries"]) == {"us-docker.pkg.dev"}
    assert "preempted" in capsys.readouterr().out


def test_failures_are_counted_and_end_with_the_slice_deleted(cloud, train_args, capsys):
    cloud.set(events=["stockout", "crash", "crash", "finish"])
    assert main([*SUBMIT, "--max-restarts=2", "--", *train_args]) == 1
    out = capsys.readouterr().out
    assert "stockout" in out and "log of host 1" in out and "gave up after 2 restarts" in out
    assert len(cloud["started"]) == 4 and cloud["resource"] is None


@pytest.mark.parametrize(("event", "status"), [("finish", 0), ("crash", 1)])
def test_a_last_deletion_whose_reply_is_lost_buys_no_new_slice(cloud, train_args, event, status):
    cloud.set(events=[event], lost_reply=True)
    assert main([*SUBMIT, "--max-restarts=0", "--", *train_args]) == status
    assert cloud["calls"].count("create") == 1 and cloud["resource"] is None


def test_hosts_that_fall_silent_are_replaced(cloud, train_args):
    cloud.set(events=["go silent", "finish"])
    assert main([*SUBMIT, "--", *train_args]) == 0
    assert cloud["calls"].count("create") == 2


@pytest.mark.parametrize(
    ("trouble", "status", "cause"),
    [("no_image", 1, "pull access denied"), ("silent", 1, "never answered"), ("no_quota", 2, "Quota")],
)
def test_a_job_that_cannot_start_leaves_no_slice(cloud, train_args, capsys, trouble, status, cause):
    cloud.set(**{trouble: True})
    assert main([*SUBMIT, "--max-restarts=0", "--", *train_args]) == status
    assert cause in "".join(capsys.readouterr())
    assert cloud["resource"] is None and not cloud["started"]


@pytest.mark.parametrize("event", ["stop by hand", "delete by hand"])
def test_what_a_person_ends_is_not_started_again(cloud, train_args, event):
    cloud.set(events=[event])
    assert main([*SUBMIT, "--", *train_args]) == 1
    assert cloud["calls"].count("create") == 1


def test_a_second_watch_takes_over_its_own_job_only(cloud, train_args, capsys, monkeypatch):
    def interrupt(self):
        if cloud["started"]:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(watch.Watch, "_pause", interrupt)
        assert main([*SUBMIT, "--", *train_args]) == 130
    assert "still billed" in capsys.readouterr().err
    assert main([*WHERE, "--status"]) == main([*WHERE, "--logs", "5"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("ACTIVE\n") and "log of host 0" in out and "log of host 1" in out

    assert main([*SUBMIT, "--", *train_args, "--steps", "9"]) == 2
    assert "belongs to another job" in capsys.readouterr().err
    cloud.set(events=["finish"])
    assert main([*SUBMIT, "--", *train_args]) == 0
    assert len(cloud["started"]) == 2 and cloud["calls"].count("create") == 1


def test_the_printed_commands_run_as_they_stand(cloud, train_args, capsys):
    assert main([*SUBMIT, "--dry-run", "--", *train_args]) == 0
    printed = capsys.readouterr().out
    queue_moves = shlex.join(queued.listing(Place("run", "p", "z")))
    script = printed.partition("# Give")[0].replace("# Fetch", f"{queue_moves}\n# Fetch")
    subprocess.run(["/bin/sh", "-ec", script], check=True, capture_output=True)
    assert [command[5:] for command in cloud["started"]] == 2 * [train_args]
    assert main([*WHERE, "--delete"]) == 0
    assert cloud["resource"] is None


@pytest.mark.parametrize(("registry", "google"), [("gcr.io", True), ("eu.gcr.io", True), ("mygcr.io", False)])
def test_only_googles_registries_are_given_the_vms_credentials(registry, google):
    job = Job(Place("run"), SLICES["v4-8"], (), image=f"{registry}/p/i")
    assert ("configure-docker" in shlex.join(queued.set_up(job))) == google


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("$'\"\\` (")))
)
def test_any_arguments_cross_the_remote_shell(words):
    (flag,) = [w for w in queued.start(Job(Place("run"), SLICES["v4-8"], tuple(words))) if "--command=" in w]
    script = "sudo() { printf '%s\\0' \"$@\"; }; " + flag.removeprefix("--command=")
    arrived = subprocess.run(["/bin/sh", "-c", script], capture_output=True, check=True).stdout.decode()
    assert arrived.partition("\0train\0")[2].split("\0")[:-1] == words
