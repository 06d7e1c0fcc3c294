"""A whole evaluation: speak or read the clips, gather real speech, listen, and judge."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from etils import epath

from emotts_jax.data.dataset import Dataset
from emotts_jax.errors import InputError
from emotts_jax.evaluation import whisper
from emotts_jax.evaluation.figures import Scores
from emotts_jax.evaluation.listener import Cache
from emotts_jax.evaluation.metrics import METRICS
from emotts_jax.evaluation.panel import JUDGES, PACKAGES, Panel
from emotts_jax.evaluation.recordings import ACTORS_COPY, COPY, Recordings, copied
from emotts_jax.evaluation.report import Report
from emotts_jax.evaluation.requirements import Requirement
from emotts_jax.evaluation.selection import Selection
from emotts_jax.evaluation.takes import System, decoded_jobs, read_folder
from emotts_jax.synthesis.request import Request
from emotts_jax.synthesis.results import RESULTS_FILE
from emotts_jax.synthesis.table import Job, read_jobs

SYSTEM, AGAINST = "system", "against"


class Source(NamedTuple):
    """A checkpoint, the bundled one if `path` is None, or with `audio` a folder of clips."""

    path: str | None = None
    audio: bool = False


@dataclass(frozen=True)
class Evaluation:
    """`real_clips` bounds each sample of real speech: the voices' own, and the actors'."""

    source: Source = Source()
    against: Source | None = None
    data: str | None = None
    requests: str | None = None
    selection: Selection = Selection()
    listeners: tuple[str, ...] = tuple(PACKAGES)
    whisper_model: str = whisper.DEFAULT_MODEL
    fast: bool = False
    real_clips: int = 90
    requirements: tuple[str, ...] = ()
    cache: str | None = None


def evaluate(asked: Evaluation, out: str) -> Report:
    """Audio that it makes goes under `out/audio`. What cannot be measured gets a note, not an error."""
    requirements = [Requirement.parse(text) for text in asked.requirements]
    dataset = Dataset(asked.data) if asked.data else None
    recordings, notes = _recordings(dataset)
    transcriber = functools.partial(whisper.Transcriber, model=asked.whisper_model, fast=asked.fast)
    panel = Panel(asked.listeners, recordings, Cache(asked.cache), transcriber)
    _refuse_unmeasurable(requirements, panel, asked)

    folder = epath.Path(out) / "audio"
    tested, references = _systems(asked, dataset, folder), []
    if dataset and recordings:
        tested = [recordings.matched(system) for system in tested]
        takes = tested[0].takes
        samples = {COPY: recordings.of_voices, ACTORS_COPY: recordings.of_actors}
        for name, sample in samples.items():
            if (real := sample(takes, asked.real_clips)).takes:
                references += [real, copied(name, real, tested[0], dataset, folder / name)]
        notes += _notes_on_data(tested[0], dataset, recordings)
    columns = [Scores(system, panel.score(system)) for system in tested + references]
    if asked.against:
        columns.insert(2, columns[0].minus(columns[1]))
        if unpaired := len(columns[0].clips) - len(columns[2].clips):
            notes.append(
                f"{unpaired} clips have no partner with the same id and text, and are not in `change`."
            )
    if voiceless := sum("problem" in clip.heard for clip in columns[0].clips):
        notes.append(f"{voiceless} clips have no voiced sound, and are in no distance or shift.")
    if asked.source.audio:
        notes.append("No speed: a folder of audio does not say how long it took.")
    verdicts = [verdict for each in requirements for verdict in each.check(columns[2 if each.change else 0])]
    return Report(columns, _notes_on_listeners(panel) + notes, verdicts, _method(asked, panel))


def _recordings(dataset: Dataset | None) -> tuple[Recordings | None, list[str]]:
    lost = "No real speech, copy synthesis, mcd, pitch_error or duration_error"
    try:
        return (Recordings(dataset), []) if dataset else (None, [f"{lost}: give --data."])
    except InputError as error:
        return None, [f"{lost}: {error}"]


def _refuse_unmeasurable(requirements: Sequence[Requirement], panel: Panel, asked: Evaluation) -> None:
    for each in requirements:
        listener = METRICS[each.metric].listener
        if listener and listener not in panel.listeners:
            cure = panel.absent.get(listener, f"add {listener} to --listeners.")
            raise InputError(f"{each.text!r} cannot be measured: {cure}")
        if each.change and not asked.against:
            raise InputError(f"{each.text!r} needs --against or --against-audio.")


def _systems(asked: Evaluation, dataset: Dataset | None, folder: epath.Path) -> list[System]:
    """Folders are read first: without a table, their rows are what a checkpoint beside them speaks."""
    sources = {SYSTEM: asked.source} | ({AGAINST: asked.against} if asked.against else {})
    table = asked.selection.filter_jobs(read_jobs(asked.requests, Request(""))) if asked.requests else None
    systems, jobs = {}, table
    for name, source in sources.items():
        if source.audio:
            systems[name], rows = _read(name, str(source.path), table, asked.selection)
            jobs = jobs or rows
    if len(systems) < len(sources):
        from emotts_jax.evaluation.speaking import speak
        from emotts_jax.synthesis.synthesizer import Synthesizer

        models = {name: Synthesizer.load(source.path) for name, source in sources.items() if not source.audio}
        for name, tts in models.items():
            if jobs is None:
                jobs = asked.selection.make_jobs(tts.inventory, dataset)
            own = (
                [_borrowed(job, tts.voices) for job in jobs]
                if systems.keys() - models and not table
                else jobs
            )
            systems[name] = speak(name, sources[name].path or "the bundled model", tts, own, folder / name)
    return [systems[name] for name in sources]


def _read(name: str, folder: str, table: list[Job] | None, selection: Selection) -> tuple[System, list[Job]]:
    if not epath.Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder.")
    if table and not (epath.Path(folder) / RESULTS_FILE).exists():
        return read_folder(name, folder, table, {}), table
    jobs, files = decoded_jobs(folder)
    if table:
        # The results know what the table left open, such as the voice.
        decoded = {(job.id, job.request.text): job for job in jobs}
        jobs = [job if job.problem else decoded.get((job.id, job.request.text), job) for job in table]
    else:
        jobs = selection.filter_jobs(jobs)
    return read_folder(name, folder, jobs, files), jobs


def _borrowed(job: Job, voices: Sequence[str]) -> Job:
    """Another system's row as a request: the model uses its own choice for a voice that it lacks."""
    request = job.request
    voice, lender = (
        n if (n or "").casefold() in voices else None for n in (request.voice, request.emotion_voice)
    )
    return job._replace(request=dataclasses.replace(request, voice=voice, emotion_voice=lender))


def _notes_on_data(system: System, dataset: Dataset, recordings: Recordings) -> list[str]:
    notes = []
    if strangers := sorted({take.voice for take in system.takes} - set(dataset.voices)):
        notes.append(
            f"No similarity or real speech for voices that the data set lacks: {', '.join(strangers)}."
        )
    if not any(take.recording for take in system.takes):
        notes.append(
            "No mcd, pitch_error or duration_error: no clip has a recording of its text, voice and emotion."
        )
    if trained := recordings.count_trained(system.takes):
        notes.append(
            f"{trained} clips say a sentence from the training split, which flatters a model trained on it."
        )
    return notes


def _notes_on_listeners(panel: Panel) -> list[str]:
    lost: dict[str, list[str]] = {}
    for name, metric in METRICS.items():
        if metric.listener in panel.absent:
            lost.setdefault(panel.absent[metric.listener], []).append(name)
    return [f"No {', '.join(names)}: {reason}" for reason, names in lost.items()]


def _method(asked: Evaluation, panel: Panel) -> dict[str, object]:
    method: dict[str, object] = {"listeners": panel.listeners}
    if "words" in panel.listeners:
        method["whisper"] = {
            "model": asked.whisper_model,
            "precision": "bfloat16" if asked.fast else "float32",
        }
    if "speaker" in panel.listeners:
        method["speakers"] = len(panel.speakers.names)
    if "emotion" in panel.listeners:
        method["emotion_judge"] = {
            "actors": len({entry.voice for entry in panel.judge.entries}),
            "clips": len(panel.judge.entries),
            "accuracy": {name: panel.judge.accuracy(anchored) for name, anchored in JUDGES.items()},
        }
    return method
