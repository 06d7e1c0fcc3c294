"""What the acoustic model is trained to do. Every loss is a vector with one mean for each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from emotts_jax.data import dataset, script
from emotts_jax.data.packing import Batch
from emotts_jax.model import layers, prosody
from emotts_jax.model.acoustic import AcousticModel
from emotts_jax.model.decoder import Decoded, pitch_hz
from emotts_jax.model.prosody_units import share_logits
from emotts_jax.model.weights import Blueprint, Weights

Losses = dict[str, Float[Array, " rows"]]
_WEIGHTS = {
    "envelope": 1.0,
    "envelope_change": 0.7,
    "aperiodicity": 0.15,
    "voicing": 0.3,
    "pitch_residual": 0.1,
    "prosody": 1.0,
    "prosody_scale": 0.1,
    "phone_shares": 2.0,
    "emotion_reference": 0.05,
    "voice_reference": 0.03,
    "critic": 0.3,
}
# Syllable durations are one value in six, but matter as much as pitch does.
_PROSODY_WEIGHTS = np.array([1.0, 0.3, 0.3, 0.3, 0.3, 0.6], np.float32)
_CRITIC_NOISE = 0.25


@dataclass(frozen=True)
class LossSettings:
    """The config's `loss` section."""

    mel: float
    adversary: float
    adversary_ramp_steps: int
    critic: float
    critic_from: int


def acoustic_losses(
    blueprint: Blueprint[AcousticModel],
    settings: LossSettings,
    weights: Weights,
    batch: Batch,
    step: Array,
    training: bool,
) -> Losses:
    """The weighted sum as `loss`, and its terms."""
    model = blueprint.bind(weights)
    batch = widened(batch)
    keys = jax.vmap(jax.random.key)(batch["row_seed"]) if training else None
    terms, emotion = _reference_losses(model, batch)
    encoding = model.encoder(batch, keys)
    terms |= _prosody_losses(model.prosody(encoding, batch, emotion, keys), batch)
    fused = model.fuse(encoding, emotion, batch)
    decoded = model.decode(fused, batch)
    # The clip's background is added to the prediction, so the decoder has no reason to learn a room.
    recorded = jnp.logaddexp(decoded.envelope, layers.per_clip(batch["clip_noise"], batch["frame_clip"]))
    terms |= _frame_losses(model, decoded, recorded, batch)
    terms["speaker"] = _speaker_loss(model, encoding, emotion, batch)
    if settings.critic and keys is not None:
        frozen = blueprint.bind(jax.lax.stop_gradient(weights))
        terms["critic"], terms["realism"] = jax.lax.cond(
            step >= settings.critic_from,
            lambda: _critic_losses(model, frozen, recorded, batch, keys),
            lambda: (jnp.zeros(len(keys)), jnp.zeros(len(keys))),
        )
    ramp = jnp.minimum((step + 1) / max(settings.adversary_ramp_steps, 1), 1.0)
    scales = {
        **_WEIGHTS,
        "mel": settings.mel,
        "speaker": ramp * settings.adversary,
        "realism": settings.critic,
    }
    return with_total(terms, scales)


def widened(batch: Batch) -> Batch:
    """Records are float16 only to be small."""
    return {name: x.astype(jnp.float32) if x.dtype == jnp.float16 else x for name, x in batch.items()}


def with_total(terms: Losses, scales: Mapping[str, Any]) -> Losses:
    return terms | {"loss": jnp.stack([scales[name] * term for name, term in terms.items()]).sum(axis=0)}


def row_mean(values: Array, weights: Array) -> Float[Array, " rows"]:
    """The weighted mean along each row, after the mean over channels if there are any."""
    values = values.mean(axis=-1) if values.ndim == 3 else values
    return (values * weights).sum(axis=1) / jnp.maximum(weights.sum(axis=1), 1e-3)


def _cross_entropy(logits: Array, target: Array) -> Array:
    return -(jax.nn.log_softmax(logits) * target).sum(axis=-1)


def _reference_losses(model: AcousticModel, batch: Batch) -> tuple[Losses, Array]:
    """Also each clip's emotion: its label, or what the reference encoder hears if it has none."""
    source, labelled = batch["frame_source"], batch["clip_label"] >= 0
    present = batch["clip_pitch_hz"] > 0
    hertz, weight = pitch_hz(source[..., dataset.PITCH], batch), source[..., dataset.PITCH_WEIGHT]
    heard = batch["frame_envelope"], hertz, weight, batch["frame_clip"], present.shape[1]
    emotion_logits = model.emotion_reference(*heard)
    label = jax.nn.one_hot(batch["clip_label"], emotion_logits.shape[-1])
    # Neutral clips outnumber the rest, and would otherwise be the answer to every doubt.
    worth = present * labelled * jnp.where(batch["clip_label"] > 0, 1 - batch["clip_emotion"][..., 0], 0.15)
    losses = {
        "emotion_reference": row_mean(_cross_entropy(emotion_logits, label), worth),
        "voice_reference": row_mean(
            _cross_entropy(model.voice_reference(*heard), batch["clip_voice"]), present
        ),
    }
    guess = jax.lax.stop_gradient(jax.nn.softmax(emotion_logits))
    return losses, jnp.where(labelled[..., None], batch["clip_emotion"], guess)


def _prosody_losses(predicted: prosody.Prediction, batch: Batch) -> Losses:
    clip, owner = batch["syllable_clip"], batch["phone_syllable"]
    spoken = script.spoken_syllables(batch)
    ones = jnp.ones((*clip.shape, 1))
    # The silence around a clip says how it was cut, not how it was spoken.
    inner = (clip >= 0) * (layers.shifted(ones, clip, 1) * layers.shifted(ones, clip, -1))[..., 0]
    counted = jnp.where(spoken[..., None], _PROSODY_WEIGHTS, np.eye(len(_PROSODY_WEIGHTS))[script.DURATION])
    target = prosody.standardise(batch["syllable_prosody"], batch)
    error = predicted.mean - target
    surprise = jax.lax.stop_gradient(jnp.minimum(error**2, 9.0)) * jnp.exp(-2 * predicted.log_scale) / 2

    syllable = layers.repeat(jnp.stack([target[..., 0], batch["syllable_prosody"][..., 0]], axis=-1), owner)
    logits = share_logits(predicted.share, syllable[..., 0])
    members = layers.repeat(jax.nn.one_hot(owner, clip.shape[1]).sum(axis=1)[..., None], owner)
    mean_odds = layers.repeat(layers.pool(jnp.exp(logits)[..., None], owner, clip.shape[1]), owner)
    log_shares = logits - jnp.log((mean_odds * members)[..., 0] + 1e-6)
    shares = batch["phone_duration"] / jnp.maximum(jnp.expm1(syllable[..., 1]), 1)
    return {
        "prosody": row_mean((jnp.sqrt(1 + error**2) - 1) * counted * 2, inner),
        "prosody_scale": row_mean((surprise + predicted.log_scale) * counted, inner * spoken),
        "phone_shares": row_mean(
            shares * (jnp.log(shares + 1e-6) - log_shares), batch["phone_labels"][..., script.SYMBOL] > 0
        ),
    }


def _frame_losses(model: AcousticModel, decoded: Decoded, recorded: Array, batch: Batch) -> Losses:
    clip = batch["frame_clip"]
    present = clip >= 0
    voiced, semitones, pitch_weight = jnp.moveaxis(batch["frame_source"], -1, 0)
    error = recorded - batch["frame_envelope"]

    # Where the background drowns the voice, the recording cannot say how periodic the voice was.
    bands = np.linspace(0, error.shape[-1] - 1, decoded.aperiodicity.shape[-1]).round().astype(int)
    speech = jax.lax.stop_gradient(jnp.exp(decoded.envelope - recorded)[..., bands])
    aperiodicity = jnp.log(speech * jnp.exp(decoded.aperiodicity) + 1 - speech + 1e-6)
    audible = 0.1 + speech[..., 1] ** 8

    residual_error = batch["frame_prosody"][..., 0] + decoded.residual - semitones
    mel = model.decoder.mel(decoded.hidden, recorded, pitch_hz(semitones, batch))
    voicing = jax.nn.softplus(decoded.voicing_logit) - voiced * decoded.voicing_logit
    return {
        "envelope": row_mean(jnp.abs(error), present),
        "envelope_change": row_mean(jnp.abs(layers.shifted(error, clip, 1) - error), present),
        "aperiodicity": row_mean(jnp.abs(aperiodicity - batch["frame_aperiodicity"]), present * voiced),
        "voicing": row_mean(voicing, present * audible),
        "pitch_residual": row_mean(jnp.abs(residual_error), pitch_weight),
        "mel": row_mean(jnp.abs(mel - batch["frame_mel"]), present),
    }


def _speaker_loss(model: AcousticModel, encoding: Array, emotion: Array, batch: Batch) -> Array:
    """The emotion's token is left out of what is heard, so that the adversary cannot wear it down."""
    prosody_features = model.prosody_features(batch)
    entropy = model.adversary(
        encoding + prosody_features, prosody_features, batch["phone_clip"], emotion, batch["clip_voice"]
    )
    return row_mean(entropy, batch["clip_pitch_hz"] > 0)


def _critic_losses(
    model: AcousticModel, frozen: AcousticModel, recorded: Array, batch: Batch, keys: Array
) -> tuple[Array, Array]:
    """The critic's least-squares loss, and the decoder's for failing to fool it."""
    clip, voice = batch["frame_clip"], frozen.voice_vectors(batch)
    present = clip[:, :: script.FRAME_MULTIPLE] >= 0
    # The same noise on both hides the grain of a recording, which the vocoder's own noise supplies.
    noise = _CRITIC_NOISE * 12**0.5 * (layers.uniform(keys, 1000, recorded.shape[1:]) - 0.5)
    usual = layers.per_clip(batch["clip_envelope"], clip) + noise
    real, fake = batch["frame_envelope"] - usual, recorded - usual
    wrong = (model.critic(real, clip, voice) - 1) ** 2 + model.critic(
        jax.lax.stop_gradient(fake), clip, voice
    ) ** 2
    return row_mean(wrong, present), row_mean((frozen.critic(fake, clip, voice) - 1) ** 2, present)
