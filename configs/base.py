"""The model for accelerators: 24 kHz. Every setting is defined and explained here.

emotts prepare CORPUS... --out DATA --config base
emotts train --config base --data DATA --workdir RUN

It has run on CPUs only, for a few steps at a time: its schedule is a starting point, not a tuned one.
"""

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    return ConfigDict(
        {
            "seed": 0,
            # Speaks when no voice is named; if empty, the voice with the most neutral speech does.
            "default_voice": "",
            # What trains: "acoustic", or "vocoder" for the learned vocoder stage of `init_from`'s model.
            "task": "acoustic",
            # Training stops at `steps`, or after `minutes` of this run if that is not 0.
            "steps": 200_000,
            "minutes": 0.0,
            # A checkpoint whose weights the run starts from. Its phones, voices and emotions go by name.
            "init_from": "",
            # Compiles the step without optimising it, which suits a run of a few steps on a CPU.
            "quick_compile": False,
            # `prepare` reads this section.
            "data": {
                "audio": "24k",
                "heldout_speakers": (),
                "heldout_share": 0.05,
                "pooled_statistics": False,
                # Keeps each clip's samples too, which only the vocoder task reads.
                "waveforms": False,
            },
            "model": {
                "width": 512,
                "hidden": 1024,
                "encoder_blocks": 4,
                "decoder_blocks": 6,
                "detail_width": 256,
                "detail_blocks": 2,
                "prosody_width": 256,
                "prosody_blocks": 4,
                "voice_width": 128,
                "dropout": 0.1,
                "emotion_voices": True,
            },
            "tobi": {
                # A BERT-style encoder's name or folder; empty for the built-in word features.
                "encoder": "",
                # Extra text labelled for prominence, in the Helsinki Prosody Corpus's format.
                "prominence_file": "",
                "steps": 1200,
            },
            "batches": {
                # Frames in a global batch, which is cut into rows as long as one of `buckets`.
                "frames": 524_288,
                "buckets": (2048, 4096, 8192),
                # A row's room for phones and pauses. Read speech has 0.15 at 10 ms a frame; too little room
                # shows as `padding_share` in the log.
                "phones_per_frame": 0.171875,
                # Gradients are accumulated so that no device holds more frames than this at once.
                "device_frames": 32_768,
                # 0 draws every clip alike; 1 draws every pair of voice and emotion alike.
                "balance": 0.3,
                # (voice, factor) pairs: these voices are drawn more often.
                "boost": (),
            },
            "optimizer": {
                "learning_rate": 1e-3,
                "warmup_steps": 1000,
                # The rate falls between these steps, whatever `steps` is, so a longer run repeats a shorter.
                "decay_from": 100_000,
                "decay_until": 200_000,
                "weight_decay": 0.05,
                "clip_norm": 1.0,
                # The weights that speak are an average over about this many steps.
                "average_steps": 1000,
                # "bfloat16", "float32", or "auto" for bfloat16 where the hardware has it.
                "precision": "auto",
            },
            "loss": {
                "mel": 0.3,
                "adversary": 0.1,
                "adversary_ramp_steps": 10_000,
                # The weight of a critic of the decoder's spectra, and the step at which it joins.
                "critic": 0.05,
                "critic_from": 50_000,
            },
            # Only the vocoder task reads this section.
            "vocoder": {
                # `bands` is the number of points along frequency at which the stage corrects.
                "stage": {"width": 512, "hidden": 512, "blocks": 9, "bands": 160},
                "discriminators": {
                    "width": 128,
                    "blocks": 3,
                    # One hears the waveform folded by each of these periods, in samples.
                    "periods": (1, 2, 3, 5, 7, 11),
                    # One sees a spectrogram at each of these counts of columns to a frame.
                    "columns": (1, 2, 4),
                },
                "loss": {
                    "spectrum": 1.0,
                    "periodicity": 2.0,
                    "phase": 1.0,
                    "steadiness": 5.0,
                    "level": 5.0,
                    "realism": 0.3,
                    "features": 1.0,
                    # The discriminators join at this step, and hear this share of each row.
                    "adversarial_from": 10_000,
                    "judged_share": 1 / 32,
                },
            },
            # In these two sections, an interval of 0 steps means never.
            "logging": {
                "every_steps": 100,
                "heldout_every_steps": 2000,
                "heldout_batches": 4,
                "tensorboard": True,
                # A held-out sentence is spoken into TensorBoard this often.
                "sample_every_steps": 10_000,
                # A trace of `profile_steps` steps starts at this step, if it is not 0.
                "profile_from": 0,
                "profile_steps": 5,
                # One device's peak, for model-FLOPs utilisation; 0 looks it up by the device's name.
                "peak_tflops": 0.0,
            },
            # The newest `keep` are kept, and the one with the lowest held-out loss.
            "checkpoints": {"every_steps": 2000, "keep": 3},
        }
    )
