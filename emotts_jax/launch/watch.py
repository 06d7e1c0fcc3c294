"""Keeping a job alive on a queued resource, which nothing in the cloud does."""

import json
import re
import time
from typing import Any

from emotts_jax.errors import InputError
from emotts_jax.launch import queued
from emotts_jax.launch.job import PREEMPTED, Job
from emotts_jax.launch.programs import CommandError, call

_REPORT = re.compile(rf"{queued.REPORT} (\w+) (-?\d+)")
_MOST_SILENT_POLLS = 10
_FAILURE_LOG_LINES = 40


class _GaveUpError(Exception):
    pass


class Watch:
    """Asks for the slice, starts the job, mends both as they fail, and deletes the slice at the end.

    All its state is in the cloud but the count of failures, so a second watch takes over from one that died.
    """

    def __init__(self, job: Job, poll_seconds: float) -> None:
        self._job, self._place, self._poll_seconds = job, job.place, poll_seconds
        self._failures = self._silent_polls = 0
        self._requested = self._created = self._reached = False
        self._said = ""

    def run(self) -> bool:
        """Whether training finished. A refusal of the first request is the user's to mend, and is raised."""
        resource = self._resource()
        if resource is None:
            self._request()
        else:
            self._require_own(resource)
            self._requested = True
            self._say("taking over the slice that is already there")
        try:
            while not self._poll_and_survive():
                self._pause()
        except _GaveUpError as reason:
            self._say(str(reason))
            return False
        return True

    def _pause(self) -> None:
        time.sleep(self._poll_seconds)

    def _poll_and_survive(self) -> bool:
        try:
            return self._poll()
        except CommandError as error:
            self._say(f"will try again: {error}")
            return False

    def _poll(self) -> bool:
        resource = self._resource()
        if resource is None:
            if self._requested:
                raise _GaveUpError("the slice was deleted, so the job ends")
            self._request()
            return False
        self._require_own(resource)
        state = resource["state"]["state"]
        if state == "ACTIVE":
            return self._tend_hosts()
        if state in ("SUSPENDING", "SUSPENDED") and resource["state"].get("stateInitiator") == "USER":
            raise _GaveUpError("the slice was stopped by hand, so the job ends")
        if state == "SUSPENDED":
            self._say("preempted: asking for the slice again")
            self._release()
        elif state == "FAILED":
            cause = resource["state"].get("failedData", {}).get("error", {}).get("message", "no reason given")
            self._count_failure(f"the request failed: {cause}")
            self._release()
        else:
            self._say(state.lower().replace("_", " "))
        return False

    def _tend_hosts(self) -> bool:
        try:
            reports = _REPORT.findall(call(queued.inspect(self._place)))
            if len(reports) < self._job.slice.queued_hosts:
                raise CommandError(f"{len(reports)} of {self._job.slice.queued_hosts} hosts answered.")
        except CommandError as error:
            self._bear_silence(error)
            raise
        self._reached, self._silent_polls = True, 0
        states = {state for state, _ in reports}
        statuses = {int(status) for _, status in reports} - {0}
        if states == {"exited"} and not statuses:
            self._release_for_good()
            self._say("finished, and the slice is deleted")
            return True
        if states <= {"running", "exited"} and not statuses:
            self._say("training")
            return False
        if PREEMPTED in statuses:
            self._say("the trainer was told to stop, and has saved")
        elif states != {"missing"}:
            print(call(queued.logs(self._place, _FAILURE_LOG_LINES)[0]), end="")
            self._count_failure(f"a host failed with exit status {max(statuses, default='unknown')}")
        self._start()
        return False

    def _start(self) -> None:
        self._say("starting on every host")
        try:
            call(queued.set_up(self._job))
            call(queued.start(self._job))
        except CommandError as error:
            self._count_failure(str(error))

    def _bear_silence(self, error: CommandError) -> None:
        """A slice that cannot be reached is still paid for."""
        self._silent_polls += 1
        if self._silent_polls < _MOST_SILENT_POLLS:
            return
        if self._reached:
            self._count_failure("the hosts no longer answer")
            self._release()
        elif self._created:
            self._release_for_good()
            raise _GaveUpError(f"the hosts never answered, so the slice is deleted: {error}")
        else:
            raise _GaveUpError(f"the hosts do not answer; the slice is left as it is, and is billed: {error}")

    def _count_failure(self, cause: str) -> None:
        self._failures += 1
        self._say(f"failure {self._failures}: {cause}")
        if self._failures > self._job.max_restarts:
            self._release_for_good()
            raise _GaveUpError(f"gave up after {self._job.max_restarts} restarts, and the slice is deleted")

    def _resource(self) -> dict[str, Any] | None:
        resources = json.loads(call(queued.listing(self._place)))
        return next((each for each in resources if each["name"].endswith(f"/{self._place.name}")), None)

    def _require_own(self, resource: dict[str, Any]) -> None:
        nodes = resource.get("tpu", {}).get("nodeSpec", [])
        if not any(spec["node"].get("labels", {}).get(queued.LABEL) == self._job.digest for spec in nodes):
            raise InputError(
                f"The queued resource {self._place.name} belongs to another job. "
                "Delete it with --delete, or give another --name."
            )

    def _request(self) -> None:
        call(queued.create(self._job))
        self._requested = self._created = True
        self._say("asked for the slice")

    def _release(self) -> None:
        # Cleared first: the deletion may go through although the call fails.
        self._requested, self._silent_polls = False, 0
        call(queued.delete(self._place)[0])

    def _release_for_good(self) -> None:
        """Waits out a failed call here, since a later poll that found no slice would ask for another."""
        while True:
            try:
                if self._resource() is not None:
                    self._release()
                return
            except CommandError as error:
                self._say(f"will try again: {error}")
                self._pause()

    def _say(self, news: str) -> None:
        if news != self._said:
            print(f"{time.strftime('%F %T')} {self._place.name}: {news}", flush=True)
        self._said = news
