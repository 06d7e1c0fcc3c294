"""The bundled model: 16 kHz, and trains on two CPU cores. `make model` runs the whole recipe."""

from emotts_jax.configs import base
from ml_collections import ConfigDict

# Never trained on, so that every score on them stays a fair one.
_ACTORS = (1003, 1010, 1015, 1019, 1025, 1031, 1036, 1042, 1048, 1052, 1060, 1067, 1073, 1082, 1088)
_READERS = (652, 1462)


def get_config() -> ConfigDict:
    config = base.get_config()
    config.steps = 5000
    config.default_voice = "slt"
    config.data.audio = "16k"
    config.data.heldout_speakers = (
        *(f"crema_d/{actor}" for actor in _ACTORS),
        *(f"librispeech/{reader}" for reader in _READERS),
    )
    config.model.update(
        width=192,
        hidden=288,
        encoder_blocks=3,
        decoder_blocks=6,
        detail_width=128,
        detail_blocks=2,
        prosody_width=96,
        prosody_blocks=3,
        voice_width=64,
    )
    config.batches.update(frames=8192, device_frames=2048, balance=0.0)
    config.batches.boost = (("slt", 1.5), ("bdl", 1.5), ("kathleen", 1.8), ("ssb0139", 2.0))
    config.optimizer.update(
        learning_rate=3e-3, warmup_steps=100, decay_from=2500, decay_until=5000, average_steps=200
    )
    config.loss.update(adversary_ramp_steps=1000, critic_from=4000)
    config.vocoder.stage.update(width=128, hidden=128, blocks=3, bands=64)
    config.vocoder.discriminators.update(width=48, blocks=2, periods=(1, 3), columns=(1, 4))
    config.vocoder.loss.update(realism=0.1, features=0.3, adversarial_from=1000, judged_share=1 / 8)
    config.logging.update(every_steps=50, heldout_every_steps=500, sample_every_steps=2000)
    config.checkpoints.every_steps = 500
    return config
