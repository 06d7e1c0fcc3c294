"""Which emotion a clip conveys, by classifiers fitted only on real speech of held-out actors."""

import functools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from emotts_jax.data.dataset import Dataset, Entry
from emotts_jax.data.splits import HELDOUT_SPEAKERS
from emotts_jax.errors import InputError
from emotts_jax.evaluation.classifier import Classifier, folds
from emotts_jax.evaluation.listener import Cache
from emotts_jax.evaluation.sample import spread
from emotts_jax.evaluation.whisper import PooledStates
from emotts_jax.plan.plan import NEUTRAL

MOST_CLIPS = 1500
_FOLDS = 5
_FEWEST_ACTORS = 2


def actor_entries(dataset: Dataset) -> list[Entry]:
    """Labelled clips of the held-out speakers who recorded both neutral speech and an emotion."""
    labelled = [entry for entry in dataset.entries(HELDOUT_SPEAKERS) if entry.emotion]
    actors = {e.voice for e in labelled if e.emotion != NEUTRAL} & {
        e.voice for e in labelled if e.emotion == NEUTRAL
    }
    acted = (entry for entry in labelled if entry.voice in actors)
    return spread(acted, MOST_CLIPS, lambda entry: (entry.voice, entry.emotion))


class EmotionJudge:
    """Two judges on `PooledStates`, both deaf to a clip's absolute level.

    One hears a clip alone, as a stranger would, and may take a new voice or room for an emotion. The other
    hears how the clip differs from the same voice's neutral speech, which cancels the voice and the room.
    """

    def __init__(self, entries: Sequence[Entry], cache: Cache) -> None:
        if len({entry.voice for entry in entries}) < _FEWEST_ACTORS:
            raise InputError("The data set holds out fewer than two speakers who recorded emotions.")
        self.entries = list(entries)
        self._states = flattened(cache.hear(PooledStates(), [entry.audio for entry in entries]))
        self._labels = np.array([entry.emotion for entry in entries])
        self._voices = [entry.voice for entry in entries]
        self._texts = np.array([entry.text for entry in entries])
        self.classes: tuple[str, ...] = tuple(map(str, np.unique(self._labels)))
        self._fit = functools.cache(self._fit_without)

    def recognise(
        self, states: Float[np.ndarray, "clips features"], voices: Sequence[str], anchored: bool
    ) -> list[str]:
        """A clip of one of the judge's own actors is heard by a judge fitted without that actor."""
        fold_of = dict(zip(self._voices, folds(self._voices, _FOLDS).tolist(), strict=True))
        return [
            self._fit(anchored, fold_of.get(voice)).predict(one[None])[0]
            for one, voice in zip(states, voices, strict=True)
        ]

    def accuracy(self, anchored: bool) -> float:
        """The share of its own clips that it recognises, each with the clip's actor left out."""
        states = self._own_states(anchored)
        heard = np.isfinite(states[:, 0])
        named = self.recognise(states[heard], np.array(self._voices)[heard].tolist(), anchored)
        return float(np.mean(self._labels[heard] == named))

    def _own_states(self, anchored: bool) -> Float[np.ndarray, "clips features"]:
        return against_neutral(self._states, self._voices, self._labels) if anchored else self._states

    def _fit_without(self, anchored: bool, fold: int | None) -> Classifier:
        states = self._own_states(anchored)
        kept = (folds(self._voices, _FOLDS) != fold) & np.isfinite(states[:, 0])
        return Classifier(states[kept], self._labels[kept].tolist(), self._texts[kept].tolist())


def flattened(states: Sequence[np.ndarray]) -> Float[np.ndarray, "clips features"]:
    return np.stack(states).reshape(len(states), -1).astype(np.float32)


def against_neutral(
    features: Float[np.ndarray, "clips features"], voices: Sequence[str], emotions: Sequence[str] | np.ndarray
) -> Float[np.ndarray, "clips features"]:
    """Each clip's features less the mean of its voice's other neutral clips; NaN where there are none."""
    shifted = np.full_like(features, np.nan)
    neutral = (np.asarray(emotions) == NEUTRAL) & np.isfinite(features).all(axis=1)
    for voice in set(voices):
        own = np.asarray(voices) == voice
        itself = neutral[own, None]
        others = (own & neutral).sum() - itself
        total = features[own & neutral].sum(axis=0) - np.where(itself, features[own], 0)
        shifted[own] = np.where(others > 0, features[own] - total / np.maximum(others, 1), np.nan)
    return shifted
