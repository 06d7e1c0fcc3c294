"""Speaking many requests into a folder."""

import collections
import dataclasses
import hashlib
import io
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from etils import epath
from tqdm import tqdm

from emotts_jax.errors import InputError, InputWarning
from emotts_jax.files.atomic import write_bytes
from emotts_jax.plan.plan import NEUTRAL, Plan
from emotts_jax.synthesis.output import Output
from emotts_jax.synthesis.results import Result, Results
from emotts_jax.synthesis.speech import Speech
from emotts_jax.synthesis.synthesizer import Synthesizer
from emotts_jax.synthesis.table import Job

_SENTENCES_AT_ONCE = 48
# While the model runs for one group, another is planned or written.
_GROUPS_IN_FLIGHT = 2


class _Drafted(NamedTuple):
    result: Result
    plan: Plan | None


@dataclasses.dataclass(frozen=True)
class Decoding:
    """`format` is the files' suffix. With `mels`, `<id>.mel.npy` is written too, as [mel_bands, frames]."""

    output: Output = Output()
    format: str = "wav"
    mels: bool = False


def decode(
    tts: Synthesizer,
    jobs: Sequence[Job],
    out: str | os.PathLike[str],
    how: Decoding = Decoding(),  # noqa: B008
    *,
    shard: tuple[int, int] = (0, 1),
    overwrite: bool = False,
) -> list[Result]:
    """Speaks every `shard[1]`-th job. A bad one gets an `error` in its result, and the others go on.

    What an earlier run spoke from the same request, model and settings is kept.
    """
    folder = epath.Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    results = Results(folder, *shard)
    jobs = jobs[shard[0] :: shard[1]]
    names = [f"{job.id}.{how.format}" for job in jobs]
    sound = [job.id for job in jobs if not job.problem]
    suffixes = [how.format, "mel.npy"] if how.mels else [how.format]
    earlier = results.claim({f"{name}.{suffix}" for name in sound for suffix in suffixes}, overwrite)

    setting = repr((tts.bundle.digest(), tts.lexicon, how))
    kept, waiting = [], []
    for job, name in zip(jobs, names, strict=True):
        key, before = _key(job, setting), earlier.get(name, {})
        if not overwrite and not job.problem and before.get("key") == key:
            kept.append(before | {"line": job.line})
        else:
            waiting.append((job, key))
    results.start(kept)

    flying: collections.deque[Future[list[Result]]] = collections.deque()
    with ThreadPoolExecutor(_GROUPS_IN_FLIGHT) as pool:
        try:
            group, sentences = [], 0
            for done, (job, key) in enumerate(tqdm(waiting, "Speaking", unit="line", delay=2.0), 1):
                group.append(_draft(tts, job, key))
                sentences += len(group[-1].plan.sentences) if group[-1].plan else 0
                if sentences >= _SENTENCES_AT_ONCE or done == len(waiting):
                    flying.append(pool.submit(_speak, tts, group, folder, how))
                    group, sentences = [], 0
                if len(flying) > _GROUPS_IN_FLIGHT:
                    results.add(flying.popleft().result())
        finally:
            for future in flying:
                results.add(future.result())
    return results.finish()


def _key(job: Job, setting: str) -> str:
    request = job.request
    clips = [epath.Path(p) for p in (request.voice_from, request.emotion_from, request.prosody_from) if p]
    stamps = [clip.stat().mtime for clip in clips if clip.exists()]
    return hashlib.sha256(ascii((request, stamps, setting)).encode()).hexdigest()[:12]


def _draft(tts: Synthesizer, job: Job, key: str) -> _Drafted:
    result: Result = {"id": job.id, "line": job.line, "text": job.request.text}
    if job.problem:
        return _Drafted(result | {"error": job.problem}, None)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        try:
            plan = tts.draft(job.request)
        except InputError as error:
            return _Drafted(result | {"error": str(error)}, None)
    notes = [str(each.message) for each in caught if each.category is InputWarning]
    return _Drafted(result | {"key": key} | ({"warnings": list(dict.fromkeys(notes))} if notes else {}), plan)


def _speak(tts: Synthesizer, group: Sequence[_Drafted], folder: epath.Path, how: Decoding) -> list[Result]:
    sound = [each for each in group if each.plan]
    try:
        speeches = tts.perform(
            [each.plan for each in group if each.plan], mel=how.mels or how.output.griffin_lim
        )
        written = [_write(tts, each.result, s, folder, how) for each, s in zip(sound, speeches, strict=True)]
    except InputError as error:
        if len(sound) == 1:
            written = [sound[0].result | {"error": str(error)}]
        else:
            written = [result for each in sound for result in _speak(tts, [each], folder, how)]
    return written + [each.result for each in group if not each.plan]


def _write(tts: Synthesizer, result: Result, speech: Speech, folder: epath.Path, how: Decoding) -> Result:
    name = f"{result['id']}.{how.format}"
    if how.mels and speech.mel is not None:
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(speech.mel.T))
        write_bytes(folder / f"{result['id']}.mel.npy", buffer.getvalue())
    how.output.write(folder / name, speech, tts.inventory.audio)
    deliveries = [sentence.delivery for sentence in speech.plan.sentences]
    mix = deliveries[0].emotion
    spelled = ",".join(f"{emotion}:{weight:g}" for emotion, weight in mix.items())
    return result | {
        "file": name,
        "seconds": round(speech.seconds, 3),
        "voice": deliveries[0].voice,
        "emotion": spelled.removesuffix(":1") or NEUTRAL,
        "intensity": deliveries[0].intensity,
        "emotion_voice": ",".join(dict.fromkeys(v for d in deliveries for v in d.emotion_voices.values()))
        or None,
    }
