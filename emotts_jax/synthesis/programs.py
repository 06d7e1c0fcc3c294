"""The two programs that speak: text to prosody, and prosody to sound."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from emotts_jax.audio.bands import band_hertz, band_shares, cosine_basis
from emotts_jax.audio.frames import DB_PER_LOG_POWER, Frames
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.data import script
from emotts_jax.data.packing import Batch
from emotts_jax.model import layers
from emotts_jax.model.acoustic import AcousticModel
from emotts_jax.model.decoder import pitch_hz
from emotts_jax.model.precision import exact_product
from emotts_jax.synthesis.library import OWN_SHARE
from emotts_jax.vocoder.stage import Stage, vocode

# Every voice's neutral speech plays at this level, which leaves room for a shout.
NEUTRAL_LEVEL_DB = -26.0
# Training averages, which blunts formants: the cepstra that hold them are scaled back up by this much.
_FORMANT_CONTRAST = 1.35
_SMOOTH_CEPSTRA = 3
_FUNDAMENTAL_MARGIN = 0.3


def predict(model: AcousticModel, batch: Batch) -> dict[str, Array]:
    prediction = model.prosody(model.encoder(batch), batch, batch["clip_emotion"], own_share=OWN_SHARE)
    return {
        "syllable_neutral_mean": prediction.neutral_mean,
        "syllable_mean": prediction.mean,
        "syllable_log_scale": prediction.log_scale,
        "phone_share": prediction.share,
    }


def render(
    model: AcousticModel, batch: Batch, settings: AudioSettings, with_mel: bool, stage: Stage | None = None
) -> dict[str, Array]:
    decoded = model.decode(model.fuse(model.encoder(batch), batch["clip_emotion"], batch), batch)
    offsets = batch["frame_offsets"]
    hertz = pitch_hz(batch["frame_prosody"][..., 0] + offsets[..., 0] + decoded.residual, batch)
    voicing = jax.nn.sigmoid(2 * decoded.voicing_logit)
    envelope = _with_fundamental(_with_contrast(decoded.envelope, settings), hertz, voicing, batch, settings)
    level = _level_correction(envelope, batch, settings)
    level += (offsets[..., 1:] + NEUTRAL_LEVEL_DB) / DB_PER_LOG_POWER
    frames = Frames(envelope + level, decoded.aperiodicity, voicing, hertz)
    outputs = {"frame_audio": vocode(frames, batch["frame_clip"], settings, stage).reshape(*hertz.shape, -1)}
    if with_mel:
        outputs["frame_mel"] = model.decoder.mel(decoded.hidden, decoded.envelope, hertz) + level / 2
    return outputs


def _power(envelope: Array, settings: AudioSettings) -> Float[Array, "rows frames 1"]:
    return exact_product(
        jnp.exp(envelope), band_shares(settings.envelope_bands, settings.sample_rate)[:, None]
    )


def _with_contrast(envelope: Array, settings: AudioSettings) -> Array:
    basis = cosine_basis(settings.envelope_bands)
    scales = np.where(np.arange(len(basis)) < _SMOOTH_CEPSTRA, 1.0, _FORMANT_CONTRAST).astype(np.float32)
    sharp = exact_product(envelope, basis * scales @ basis.T)
    return sharp + jnp.log(_power(envelope, settings) / _power(sharp, settings))


def _with_fundamental(
    envelope: Array, hertz: Array, voicing: Array, batch: Batch, settings: AudioSettings
) -> Array:
    """A voice's recordings hold nothing far under its usual pitch, so a lowered pitch would lose its first
    harmonic. The envelope at the usual pitch is carried down to it."""
    bands = band_hertz(settings.envelope_bands, settings.sample_rate).astype(np.float32)
    usual_hz = pitch_hz(jnp.zeros_like(hertz), batch)[..., None]
    nearest = jax.nn.one_hot(jnp.abs(bands - usual_hz).argmin(axis=-1), len(bands))
    missing = jax.nn.relu((envelope * nearest).sum(axis=-1, keepdims=True) - _FUNDAMENTAL_MARGIN - envelope)
    reach = jnp.clip(4 * bands / hertz[..., None] - 2.5, 0, 1) * (bands < usual_hz)
    return envelope + voicing[..., None] * reach * missing


def _level_correction(
    envelope: Array, batch: Batch, settings: AudioSettings
) -> Float[Array, "rows frames 1"]:
    """The gain that gives each syllable the plan's energy exactly, eased across the syllables' edges."""
    clip, syllables = batch["frame_clip"], batch["syllable_clip"].shape[1]
    owner = jnp.take_along_axis(batch["phone_syllable"], batch["frame_phone"], axis=1)
    owner = jnp.where(clip >= 0, owner, -1)
    sums = jax.vmap(lambda x, at: jax.ops.segment_sum(x, at, syllables))(_power(envelope, settings), owner)
    prosody = batch["syllable_prosody"]
    heard = jnp.log(sums[..., 0] / jnp.maximum(jnp.expm1(prosody[..., script.DURATION]), 1) + 1e-12)
    missing = jnp.where(
        script.spoken_syllables(batch), prosody[..., script.ENERGY] / DB_PER_LOG_POWER - heard, 0
    )
    steps = layers.repeat(missing[..., None], owner)
    return sum(layers.shifted(steps, clip, by) for by in range(-2, 3)) / 5  # type: ignore[return-value]
