"""The parts that listen: the reference encoders, the speaker adversary and the critic of spectra."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from emotts_jax.audio.bands import cosine_basis
from emotts_jax.data import script
from emotts_jax.data.inventory import Inventory
from emotts_jax.model.layers import (
    Dense,
    Draws,
    Features,
    Owners,
    Stack,
    group,
    per_clip,
    pool,
    reverse_gradient,
)
from emotts_jax.model.precision import exact_product

_WIDTH = 96
_CEPSTRA = 24
_STRIDE = 4
# A reference encoder is deaf to what lies this far under the clip's level, where the room is.
_DEPTH_LOG_POWER = 8.0
_PROSODY_GAIN = 6.0


class ReferenceEncoder(nnx.Module):
    """Attention from a clip over a table's rows: the emotion tokens, or the voices. It ignores the level."""

    def __init__(self, rows: int, rng: Draws) -> None:
        self.entry = Dense(_CEPSTRA + 2, _WIDTH, rng)
        self.stack = Stack(2, _WIDTH, _WIDTH, rng)
        self.keys = Dense(_WIDTH, rows, rng, gain=0.1)

    def __call__(
        self, envelope: Features, hertz: Array, pitch_weight: Array, clip: Owners, clips: int
    ) -> Float[Array, "rows clips logits"]:
        envelope, hertz, weight, clip = (each[:, ::_STRIDE] for each in (envelope, hertz, pitch_weight, clip))
        level = per_clip(pool(envelope.max(axis=-1, keepdims=True), clip, clips, weight), clip)
        heard = jnp.maximum(envelope - level, -_DEPTH_LOG_POWER) + _DEPTH_LOG_POWER / 2
        cepstra = exact_product(heard, cosine_basis(heard.shape[-1])[:, :_CEPSTRA]) / 4
        pitch = jnp.stack([3 * jnp.log2(hertz / 160), 2 * weight], axis=-1)
        x = self.stack(self.entry(jnp.concatenate([cepstra, pitch], axis=-1)), clip)
        return 4 * self.keys(pool(x, clip, clips, weight + 0.1))


class SpeakerAdversary(nnx.Module):
    """Names the speaker from the fused features, whose gradient it reverses.

    It is told the emotion, and chooses only among the speaker's own corpus, so that hiding the emotion, the
    language or the kind of text would not fool it.
    """

    def __init__(self, width: int, inventory: Inventory, rng: Draws) -> None:
        self.entry = Dense(2 * width, _WIDTH, rng)
        self.emotions = Dense(len(inventory.emotions), _WIDTH, rng)
        self.head = Dense(_WIDTH, len(inventory.voices), rng, gain=0.1)
        self.kinds = tuple((voice.corpus, voice.languages[:1]) for voice in inventory.voices)

    def __call__(
        self, fused: Features, prosody: Features, clip: Owners, emotion: Array, voice: Array
    ) -> Float[Array, "rows clips"]:
        """Each clip's cross-entropy. `prosody` is that part of `fused`, which the text would drown.

        The cross-entropy is the logits' spread less the true speaker's lead. Only a positive lead is
        reversed: reversing the rest would reward features that name a wrong speaker, and so the right one.
        """
        kinds = np.array([self.kinds.index(kind) for kind in self.kinds])
        rivals = exact_product(voice, (kinds[:, None] == kinds).astype(np.float32)) > 0
        over_average = voice - rivals / jnp.maximum(rivals.sum(axis=-1, keepdims=True), 1)

        def logits(features: Features) -> Float[Array, "rows clips voices"]:
            x = jax.nn.relu(self.entry(features) + per_clip(self.emotions(emotion), clip))
            return 4 * self.head(pool(x, clip, voice.shape[1]))

        features = jnp.concatenate([fused, _PROSODY_GAIN * prosody], axis=-1)
        own = logits(jax.lax.stop_gradient(features))
        lead, reversed_lead = (
            (x * over_average).sum(axis=-1) for x in (own, logits(reverse_gradient(features)))
        )
        entropy = -(jax.nn.log_softmax(jnp.where(rivals, own, -1e4)) * voice).sum(axis=-1)
        return entropy + jnp.where(lead > 0, lead - reversed_lead, 0)


class Critic(nnx.Module):
    """Tells recorded envelopes from decoded ones, which an averaging loss leaves too smooth."""

    def __init__(self, bands: int, width: int, voice_width: int, rng: Draws) -> None:
        self.entry = Dense(script.FRAME_MULTIPLE * (bands // 2), width, rng)
        self.stack = Stack(3, width, width, rng, voice_width)
        self.head = Dense(width, 1, rng, gain=0.1)

    def __call__(self, envelope: Features, clip: Owners, voice: Array) -> Float[Array, "rows pairs"]:
        bands = envelope.shape[-1]
        # Higher cepstra are smaller, and are where the blur is, so each is brought to a like size.
        lifted = cosine_basis(bands)[:, : bands // 2] * (np.arange(bands // 2, dtype=np.float32) + 1.5) / 20
        x = self.entry(group(exact_product(envelope, lifted), script.FRAME_MULTIPLE))
        return self.head(self.stack(x, clip[:, :: script.FRAME_MULTIPLE], voice))[..., 0]
