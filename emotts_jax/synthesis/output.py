"""What is done to speech on its way into a file."""

import os
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from emotts_jax.audio.formats import audio_format
from emotts_jax.audio.limiter import limit
from emotts_jax.audio.loudness import check_loudness, normalise_loudness
from emotts_jax.audio.settings import AudioSettings
from emotts_jax.audio.write import write_audio
from emotts_jax.errors import InputError
from emotts_jax.synthesis.speech import Speech


@dataclass(frozen=True)
class Output:
    """`loudness` is in LUFS. `music` is a file, a scene or `auto`, from the folder `music_library`."""

    sample_rate: int | None = None
    loudness: float | None = None
    music: str | None = None
    music_library: str | None = None
    griffin_lim: bool = False

    @property
    def needs_whole_speech(self) -> bool:
        return self.griffin_lim or self.loudness is not None or self.music is not None

    def check(self, format: str, settings: AudioSettings) -> None:
        """Finds before anything is spoken what would stop it being written."""
        audio_format(format).output_rate(settings.sample_rate, self.sample_rate)
        if self.loudness is not None:
            check_loudness(self.loudness)
        if self.music_library is not None and self.music is None:
            raise InputError("--music-library needs --music, with a scene or `auto`.")
        if self.music is not None:
            from emotts_jax.synthesis.music import load_music

            load_music(self.music, "", settings.sample_rate, self.music_library)

    def finish(self, speech: Speech, settings: AudioSettings) -> Float[np.ndarray, " samples"]:
        audio = speech.audio
        if self.griffin_lim:
            from emotts_jax.vocoder.griffin_lim import griffin_lim

            assert speech.mel is not None
            audio = limit(griffin_lim(speech.mel, settings), speech.sample_rate)
        if self.music is not None:
            from emotts_jax.synthesis.music import add_music

            text = " ".join(sentence.text for sentence in speech.plan.sentences)
            audio = add_music(audio, speech.sample_rate, self.music, text, self.music_library)
        if self.loudness is not None:
            audio = normalise_loudness(audio, speech.sample_rate, self.loudness)
        return audio

    def write(self, path: str | os.PathLike[str], speech: Speech, settings: AudioSettings) -> None:
        write_audio(path, self.finish(speech, settings), speech.sample_rate, output_rate=self.sample_rate)
