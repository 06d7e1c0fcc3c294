"""How to read the prosody predictors' output. Speaking needs this much without loading Flax."""

import numpy as np
from jaxtyping import Array

from emotts_jax.data import script
from emotts_jax.plan.plan import CONTOUR_POINTS

# The usual log frames, semitones and dB of a spoken syllable and their spread, then the same for a pause.
USUAL = np.array([[3.0, *[0.0] * CONTOUR_POINTS, -2.0], [0.0] * script.PROSODY_FEATURES], np.float32)
SPREAD = np.array([[0.35, *[2.5] * CONTOUR_POINTS, 4.0], [1.5, *[np.inf] * (CONTOUR_POINTS + 1)]], np.float32)


def unstandardise(standard: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    spread = np.where(spoken[:, None], *np.nan_to_num(SPREAD, posinf=0.0))
    return standard * spread + np.where(spoken[:, None], *USUAL)


def share_logits(share: Array | np.ndarray, standard_duration: Array | np.ndarray) -> Array | np.ndarray:
    """The second term lets a long syllable stretch its vowel more than its stops."""
    return share[..., 0] + share[..., 1] * standard_duration
