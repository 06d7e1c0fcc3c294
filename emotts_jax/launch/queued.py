"""The `gcloud` commands that run a job on a queued resource: one container on each VM of the slice."""

import shlex

from emotts_jax.errors import InputError
from emotts_jax.launch.job import Job, Place, require_given
from emotts_jax.launch.programs import require_program

LABEL = "emotts-job"
# Opens each host's answer to `inspect`, which `gcloud` mixes with its own remarks.
REPORT = "emotts-container"
_CONTAINER = "emotts"
_DOCKER = "sudo docker"
_GOOGLE_REGISTRIES = (".pkg.dev", ".gcr.io")


def require_place(place: Place) -> None:
    require_given(project=place.project, zone=place.zone)
    require_program("gcloud")


def require_job(job: Job) -> None:
    _runtime(job)
    require_given(image=job.image)


def create(job: Job) -> list[str]:
    flags = [
        f"--node-id={job.place.name}",
        f"--accelerator-type={job.slice.name}",
        f"--runtime-version={_runtime(job)}",
        f"--labels={LABEL}={job.digest}",
        "--scopes=https://www.googleapis.com/auth/cloud-platform",
    ]
    flags += ["--spot"] if job.spot else []
    flags += [f"--service-account={job.service_account}"] if job.service_account else []
    return _gcloud(job.place, "queued-resources", "create", job.place.name, *flags)


def listing(place: Place) -> list[str]:
    """Unlike `describe`, it tells a resource that is gone from a call that failed."""
    return _gcloud(place, "queued-resources", "list", "--format=json")


def set_up(job: Job) -> list[str]:
    """Apart from `start`, so that no host waits for another's download or meets an old trainer."""
    registry = job.image.partition("/")[0]
    steps = [f"{_DOCKER} rm --force {_CONTAINER} >/dev/null 2>&1"]
    if f".{registry}".endswith(_GOOGLE_REGISTRIES):
        steps.append(f"sudo gcloud auth configure-docker {shlex.quote(registry)} --quiet")
    return _on_every_host(job.place, "; ".join([*steps, f"{_DOCKER} pull {shlex.quote(job.image)}"]))


def start(job: Job) -> list[str]:
    program, *arguments = job.command(job.slice.queued_hosts)
    options = f"--detach --name={_CONTAINER} --privileged --network=host --ulimit=memlock=-1"
    words = shlex.join([f"--entrypoint={program}", job.image, *arguments])
    return _on_every_host(job.place, f"{_DOCKER} run {options} {words}")


def inspect(place: Place) -> list[str]:
    """Each host prints `REPORT`, its container's state or `missing`, and its exit status."""
    line = shlex.quote(REPORT + " {{.State.Status}} {{.State.ExitCode}}")
    ask = f"{_DOCKER} inspect --type=container --format={line} {_CONTAINER} 2>/dev/null"
    return _on_every_host(place, f"{ask} || echo {REPORT} missing 0")


def status(place: Place) -> list[list[str]]:
    return [_gcloud(place, "queued-resources", "describe", place.name, "--format=value(state.state)")]


def logs(place: Place, lines: int) -> list[list[str]]:
    return [_on_every_host(place, f"{_DOCKER} logs --tail={lines} {_CONTAINER} 2>&1 || true")]


def delete(place: Place) -> list[list[str]]:
    return [_gcloud(place, "queued-resources", "delete", place.name, "--force")]


def dry_run(job: Job) -> str:
    """A shell script's worth of commands."""
    steps = {
        "Ask for the slice.": create(job),
        "Repeat until it is ACTIVE.": status(job.place)[0],
        "Fetch the image on every host.": set_up(job),
        "Start training on every host.": start(job),
        "Repeat until all have exited. After a preemption, delete and begin again.": inspect(job.place),
        "Give the slice back.": delete(job.place)[0],
    }
    return "".join(f"# {note}\n{shlex.join(command)}\n" for note, command in steps.items())


def _runtime(job: Job) -> str:
    if job.slice.generation.runtime is None:
        raise InputError(f"Queued resources do not serve {job.slice.name}. Use --via gke.")
    return job.slice.generation.runtime


def _on_every_host(place: Place, script: str) -> list[str]:
    return _gcloud(place, "tpu-vm", "ssh", place.name, "--worker=all", f"--command={script}")


def _gcloud(place: Place, *words: str) -> list[str]:
    where = [f"--project={place.project}", f"--zone={place.zone}"]
    return ["gcloud", "compute", "tpus", *words, *where, "--quiet"]
