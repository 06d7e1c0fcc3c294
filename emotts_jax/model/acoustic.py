"""The acoustic model: text, emotion and prosody are fused, and the decoder speaks them in a voice."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from emotts_jax.data import script
from emotts_jax.data.inventory import Inventory
from emotts_jax.data.packing import Batch
from emotts_jax.model.architecture import Architecture
from emotts_jax.model.decoder import Decoded, Decoder
from emotts_jax.model.encoder import TextEncoder
from emotts_jax.model.layers import Dense, Draws, Features, normal, per_clip, repeat
from emotts_jax.model.listeners import Critic, ReferenceEncoder, SpeakerAdversary
from emotts_jax.model.precision import exact_product
from emotts_jax.model.prosody import ProsodyPredictor, standardise

EmotionWeights = Float[Array, "rows clips emotions"]
TRAINING_ONLY = ("adversary/", "critic/")
# A gate is one number that stands for a row of a matrix, so it takes longer steps.
_GATE_GAIN = 8.0


class AcousticModel(nnx.Module):
    """Built without `training`, it lacks the parts that speaking never uses."""

    def __init__(self, sizes: Architecture, inventory: Inventory, training: bool, rng: Draws) -> None:
        voices, emotions, audio = len(inventory.voices), len(inventory.emotions), inventory.audio
        self.encoder = TextEncoder(sizes, inventory, rng)
        self.prosody = ProsodyPredictor(sizes, inventory, rng)
        self.emotion_tokens = normal(rng, (emotions, sizes.width), 0.3)
        self.emotion_reference = ReferenceEncoder(emotions, rng)
        self.from_prosody = Dense(script.PROSODY_FEATURES + 1, sizes.width, rng, gain=0.4)
        self.prosody_gates = normal(rng, (script.PROSODY_FEATURES + 1,), 0.0)
        self.voices = normal(rng, (voices, sizes.voice_width), 0.5)
        self.voice_reference = ReferenceEncoder(voices, rng)
        self.decoder = Decoder(sizes, audio, rng)
        if training:
            self.adversary = SpeakerAdversary(sizes.width, inventory, rng)
            self.critic = Critic(audio.envelope_bands, sizes.detail_width, sizes.voice_width, rng)

    def fuse(self, encoding: Features, emotion: EmotionWeights, batch: Batch) -> Features:
        """For each phone, the sum of its encoding, its clip's emotion and its prosody."""
        tokens = exact_product(emotion, self.emotion_tokens[...])
        return encoding + per_clip(tokens, batch["phone_clip"]) + self.prosody_features(batch)

    def prosody_features(self, batch: Batch) -> Features:
        """Each value passes a gate, which the adversary narrows as far as the value names the speaker."""
        syllable = repeat(standardise(batch["syllable_prosody"], batch), batch["phone_syllable"])
        duration = 2 * (jnp.log1p(batch["phone_duration"][..., None]) - 2)
        gates = 2 * jax.nn.sigmoid(_GATE_GAIN * self.prosody_gates[...])
        return self.from_prosody(gates * jnp.concatenate([syllable, duration], axis=-1))

    def voice_vectors(self, batch: Batch) -> Float[Array, "rows clips voice"]:
        return exact_product(batch["clip_voice"], self.voices[...])

    def decode(self, fused: Features, batch: Batch) -> Decoded:
        return self.decoder(fused, self.voice_vectors(batch), batch)
