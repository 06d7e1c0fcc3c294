"""Breaks a run in the ways that a cloud does, and checks that it ends where an unbroken run does.

python tools/check_resumption.py --data DATA [--kills 20]   # SIGKILL at random moments: bit for bit
python tools/check_resumption.py --data DATA --hosts        # one of two hosts dies; one or four go on
"""

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import jax
import numpy as np
from etils import epath

from emotts_jax.checkpoint import store
from emotts_jax.checkpoint.load import load
from emotts_jax.checkpoint.steps import Steps

# Only a job that hangs comes near this.
_PATIENCE_SECONDS = 300
# Adam enlarges the rounding of a gradient near zero, so a weight may be off by a tenth of `smoke`'s step.
_MOST_LOSS_SHARE, _MOST_WEIGHT = 1e-5, 1e-3
_STEPS_PER_KILL = 6
_SETTINGS = ("--config.checkpoints.every_steps=3", "--config.logging.every_steps=2")
_SPEED = re.compile("second|flops|_share$")


def check_kills(command: Sequence[str], folder: Path, kills: int, seed: int = 0) -> tuple[int, bool]:
    """How many kills left a half-written checkpoint, and whether the two runs ended alike."""
    rng, broken, unbroken = random.Random(seed), folder / "broken", folder / "unbroken"
    command = [*command, f"--steps={(kills + 2) * _STEPS_PER_KILL}", *_SETTINGS, "--workdir"]
    subprocess.run([*command, str(unbroken)], check=True, capture_output=True)
    torn = 0
    for kill in range(kills):
        with subprocess.Popen([*command, str(broken)], stderr=subprocess.PIPE, text=True) as run:
            try:
                _wait_for_a_moment(run, broken, kill, rng)
            finally:
                run.kill()
        if run.returncode >= 0:
            raise RuntimeError(f"The run ended with status {run.returncode} before kill {kill + 1}.")
        torn += _is_saving(broken)
    subprocess.run([*command, str(broken)], check=True, capture_output=True)
    return torn, outcome(broken) == outcome(unbroken)


def check_hosts(command: Sequence[str], folder: Path) -> bool:
    """Whether a run begun on two hosts and ended on one or four matches an unbroken one within rounding."""
    # In bfloat16 a sum taken in another order can round the other way, and hide a real difference.
    command = [*command, "--config.optimizer.precision=float32", *_SETTINGS]
    broken, unbroken = folder / "broken", folder / "unbroken"
    print(f"One of two hosts died, and the other ended {lose_a_host(command, broken):.0f} s later.")
    command.append(f"--steps={load(broken).step + 3}")
    finish(command, unbroken, processes=1, devices=4)
    matches = []
    for hosts in (1, 4):
        resumed = shutil.copytree(broken, folder / f"resumed_on_{hosts}")
        finish(command, resumed, processes=hosts, devices=1)
        loss, weight = differences(resumed, unbroken)
        print(f"Resumed on {hosts}: losses within {loss:.0e} of their size, weights within {weight:.0e}.")
        matches.append(loss < _MOST_LOSS_SHARE and weight < _MOST_WEIGHT)
    return all(matches)


def lose_a_host(command: Sequence[str], workdir: Path) -> float:
    """Kills one of two hosts after the first save, and returns the seconds until the other has failed."""
    saved = workdir / "checkpoints/3"
    with job([*command, "--steps=1000"], workdir, processes=2, devices=2) as both:
        while not saved.exists() and both[0].poll() is None:
            time.sleep(0.01)
        both[1].kill()
        killed = time.monotonic()
        statuses, said = ends(both)
    if not saved.exists() or statuses[0] == 0:
        raise RuntimeError(said)
    return time.monotonic() - killed


@contextlib.contextmanager
def job(
    command: Sequence[str], workdir: Path, processes: int, devices: int
) -> Iterator[list[subprocess.Popen]]:
    """Processes that meet over loopback, and detect no cluster. Each prints to `workdir.<number>.out`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        coordinator = f"--coordinator=127.0.0.1:{probe.getsockname()[1]}"
    with contextlib.ExitStack() as stack:
        running = []
        for number in range(processes):
            joining = [coordinator, f"--processes={processes}", f"--process-id={number}"] * (processes > 1)
            process = subprocess.Popen(
                [*command, f"--workdir={workdir}", *joining],
                env=os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)},
                stdout=stack.enter_context(workdir.with_suffix(f".{number}.out").open("w")),
                stderr=subprocess.PIPE,
                text=True,
            )
            running.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield running


def ends(running: Sequence[subprocess.Popen]) -> tuple[list[int], str]:
    """Each process's status, and all that they said."""
    said = "".join(process.communicate(timeout=_PATIENCE_SECONDS)[1] for process in running)
    return [process.returncode for process in running], said


def finish(command: Sequence[str], workdir: Path, processes: int, devices: int) -> None:
    with job(command, workdir, processes, devices) as running:
        statuses, said = ends(running)
    if any(statuses):
        raise RuntimeError(said)


def differences(workdir: Path, reference: Path) -> tuple[float, float]:
    """The largest relative difference of a logged loss, and the largest difference of a last weight."""
    losses, expected = (
        np.array([line["loss"] for line in outcome(each)[1]]) for each in (workdir, reference)
    )
    weights = jax.tree.map(lambda a, b: np.abs(a - b).max(), load(workdir).arrays, load(reference).arrays)
    return float(np.abs(losses / expected - 1).max()), float(np.max(jax.tree.leaves(weights)))


def outcome(workdir: Path) -> tuple[list[bytes], list[dict]]:
    """The bytes of every array in the last checkpoint, and every line of metrics without its timings."""
    saved = Steps(epath.Path(workdir)).newest(
        lambda path: (store.read(path).arrays, store.read_training(path))
    )
    lines = map(json.loads, (workdir / "metrics.jsonl").read_text().splitlines())
    return (
        [leaf.tobytes() for leaf in jax.tree.leaves(saved)],
        [{name: value for name, value in line.items() if not _SPEED.search(name)} for line in lines],
    )


def _wait_for_a_moment(run: subprocess.Popen, workdir: Path, kill: int, rng: random.Random) -> None:
    """Of every five: two in a save, two at any time after a step, and one while the job starts."""
    target = kill * _STEPS_PER_KILL + rng.randint(1, _STEPS_PER_KILL)
    for line in run.stderr or ():
        if kill % 5 == 4 and line.startswith("Resuming"):
            break
        if (step := re.match(r"step (\d+)/", line)) and int(step[1]) >= target:
            break
    in_a_save = kill % 5 in (0, 2)
    while in_a_save and not _is_saving(workdir) and run.poll() is None:
        time.sleep(0.002)
    time.sleep(rng.uniform(0, 0.02 if in_a_save else 0.15))


def _is_saving(workdir: Path) -> bool:
    return any(workdir.glob("checkpoints/*.orbax-checkpoint-tmp"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", required=True)
    parser.add_argument("--config", default="smoke")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hosts", action="store_true")
    args = parser.parse_args()
    command = [sys.executable, "-m", "emotts_jax", "train", "--config", args.config, "--data", args.data]
    with tempfile.TemporaryDirectory() as folder:
        if args.hosts:
            return 0 if check_hosts(command, Path(folder)) else 1
        torn, same = check_kills(command, Path(folder), args.kills, args.seed)
    print(f"{args.kills} kills, {torn} during a save: the runs {'are identical' if same else 'DIFFER'}.")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
