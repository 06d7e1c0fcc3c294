"""The predictors of each syllable's duration, pitch contour and energy.

A network predicts the voice's neutral prosody. An emotion then changes it by a linear map of that
prediction, the ToBI labels and the syllable's place, adjusted for the emotion voice. Emotional corpora
repeat a few sentences, which a network would learn by heart; a map that never sees the words carries over
to any text, language and voice, and makes a mix lie between its parts.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from emotts_jax.data import script
from emotts_jax.data.inventory import Inventory
from emotts_jax.data.packing import Batch
from emotts_jax.model.architecture import Architecture
from emotts_jax.model.encoder import LabelEmbedding
from emotts_jax.model.layers import Dense, Draws, Features, RowKeys, Stack, normal, per_clip, pool, repeat
from emotts_jax.model.precision import exact_product
from emotts_jax.model.prosody_units import SPREAD, USUAL
from emotts_jax.plan.plan import BOUNDARIES

Prosody = Float[Array, "rows syllables prosody"]
# Each emotion voice's row is seldom in a batch, so it takes longer steps.
_EMOTION_VOICE_GAIN = 4.0
_MAP_FEATURES = script.PROSODY_FEATURES + script.PLACE_FEATURES + len(BOUNDARIES) + 1


class Prediction(NamedTuple):
    """In standard units. A phone's share of its syllable is the softmax of `share_logits(...)`."""

    neutral_mean: Prosody
    mean: Prosody
    log_scale: Prosody
    share: Float[Array, "rows phones 2"]


def standardise(prosody: Prosody, batch: Batch) -> Prosody:
    spoken = script.spoken_syllables(batch)[..., None]
    return (prosody - jnp.where(spoken, USUAL[0], USUAL[1])) / jnp.where(spoken, SPREAD[0], SPREAD[1])


class ProsodyPredictor(nnx.Module):
    def __init__(self, sizes: Architecture, inventory: Inventory, rng: Draws) -> None:
        width, voices, emotions = sizes.prosody_width, len(inventory.voices), len(inventory.emotions)
        self.embedding = LabelEmbedding(inventory, width, rng)
        self.from_encoding = Dense(sizes.width, width, rng, gain=0.5)
        self.phone_stack = Stack(1, width, sizes.hidden_for(width), rng, dropout=sizes.dropout)
        self.from_place = Dense(script.PLACE_FEATURES + 1, width, rng)
        self.voices = normal(rng, (voices, sizes.voice_width), 0.1)
        self.stack = Stack(
            sizes.prosody_blocks, width, sizes.hidden_for(width), rng, sizes.voice_width, 2 * sizes.dropout
        )
        self.head = Dense(width, 2 * script.PROSODY_FEATURES, rng, gain=0.1)
        self.share_head = Dense(width, 2, rng, gain=0.1)
        self.emotion_maps = normal(rng, (emotions, _MAP_FEATURES, 2 * script.PROSODY_FEATURES), 0.0)
        self.emotion_voices = normal(rng, (emotions, voices, 2 * script.PROSODY_FEATURES), 0.0)
        self.uses_emotion_voices = sizes.emotion_voices

    def __call__(
        self, encoding: Features, batch: Batch, emotion: Array, keys: RowKeys = None, own_share: float = 1.0
    ) -> Prediction:
        """`own_share` is how much of the emotion voice's difference from the average is kept."""
        owner, clip, place = batch["phone_syllable"], batch["syllable_clip"], batch["syllable_place"]
        phones = self.embedding(batch) + self.from_encoding(jax.lax.stop_gradient(encoding))
        phones = self.phone_stack(phones, batch["phone_clip"], keys=keys)
        phone_counts = jax.nn.one_hot(owner, clip.shape[1]).sum(axis=1)[..., None]
        x = pool(phones, owner, clip.shape[1]) + self.from_place(
            jnp.concatenate([place, phone_counts / 2], -1)
        )
        x = self.stack(x, clip, exact_product(batch["clip_prosody_voice"], self.voices[...]), keys)
        neutral = self.head(x)
        mean, log_scale = jnp.split(
            neutral + self._emotion_change(neutral, batch, emotion, own_share), 2, axis=-1
        )
        share = self.share_head(phones + 0.5 * repeat(x, owner))
        return Prediction(neutral[..., : script.PROSODY_FEATURES], mean, log_scale, share)

    def _emotion_change(self, neutral: Array, batch: Batch, emotion: Array, own_share: float) -> Array:
        """The change in the means, then in the log scales. Neutral's weight changes nothing."""
        clip, labels = batch["syllable_clip"], batch["phone_labels"]
        spoken = script.spoken_syllables(batch)[..., None]
        mean = jax.lax.stop_gradient(neutral[..., : script.PROSODY_FEATURES])
        relief = mean - per_clip(pool(mean, clip, emotion.shape[1], spoken[..., 0]), clip)
        tobi = [
            jax.nn.one_hot(labels[..., script.BOUNDARY], len(BOUNDARIES)),
            labels[..., script.ACCENT, None] > 0,
        ]
        tobi_of_syllable = pool(jnp.concatenate(tobi, axis=-1), batch["phone_syllable"], clip.shape[1])
        features = jnp.concatenate([relief, batch["syllable_place"], tobi_of_syllable], axis=-1) * spoken
        weights = emotion.at[..., 0].set(0.0)
        change = jnp.einsum("rse,rsf,efp->rsp", per_clip(weights, clip), features, self.emotion_maps[...])
        if not self.uses_emotion_voices:
            return change
        # An emotion voice of -1 is the average one, which adds nothing to the map.
        chosen = (
            jax.nn.one_hot(batch["clip_emotion_voices"], self.emotion_voices.shape[1]) * weights[..., None]
        )
        own = own_share * _EMOTION_VOICE_GAIN * jnp.einsum("rcev,evp->rcp", chosen, self.emotion_voices[...])
        shift, stretch = jnp.split(per_clip(own, clip), 2, axis=-1)
        return change.at[..., : script.PROSODY_FEATURES].add((shift + 0.3 * stretch * relief) * spoken)
