"""The two speaking programs as StableHLO, with the weights inside, for any length and number of rows."""

from collections.abc import Callable

import jax
import numpy as np

from emotts_jax.checkpoint.bundle import Bundle
from emotts_jax.data import script
from emotts_jax.data.inventory import Inventory
from emotts_jax.data.packing import Batch, Size, pack
from emotts_jax.model.acoustic import AcousticModel
from emotts_jax.model.precision import products_in
from emotts_jax.plan.plan import Delivery, Phone, Sentence, Syllable, Word
from emotts_jax.synthesis import programs
from emotts_jax.synthesis.cast import Cast

PLATFORMS = ("cpu", "cuda", "tpu")
_AXES = {
    "frame": f"{script.FRAME_MULTIPLE}*pairs",
    "phone": "phones",
    "syllable": "syllables",
    "clip": "clips",
}


def speaking_programs(bundle: Bundle) -> dict[str, bytes]:
    """`predict` and `render`, as `jax.export.deserialize` reads them. Each takes one batch from `pack`."""
    blueprint, weights = bundle.blueprint(), bundle.speaking_weights()
    text, spoken = _example(bundle.inventory)

    def render(model: AcousticModel, batch: Batch) -> Batch:
        stage = jax.tree.map(jax.numpy.asarray, bundle.stage())
        return programs.render(model, batch, bundle.inventory.audio, with_mel=True, stage=stage)

    def serialised(program: Callable[[AcousticModel, Batch], Batch], like: script.Arrays) -> bytes:
        def bound(batch: Batch) -> Batch:
            with products_in("float32"):
                return program(blueprint.bind(jax.tree.map(jax.numpy.asarray, weights)), batch)

        return bytes(jax.export.export(jax.jit(bound), platforms=PLATFORMS)(_any_size(like)).serialize())

    # Otherwise each operation would name the file on this machine that it came from.
    limit = jax.config.jax_traceback_in_locations_limit  # type: ignore[attr-defined]
    jax.config.update("jax_traceback_in_locations_limit", 0)
    try:
        return {"predict": serialised(programs.predict, text), "render": serialised(render, spoken)}
    finally:
        jax.config.update("jax_traceback_in_locations_limit", limit)


def _example(inventory: Inventory) -> tuple[script.Arrays, script.Arrays]:
    """The inputs of each program, for a sentence of one phone."""
    language, _, tone = inventory.tones[0].partition(":")
    syllable = Syllable("", int(tone), [Phone(inventory.symbols[0])])
    sentence = Sentence("", [Word("", language, (0, 0), [syllable])], Delivery(inventory.voice_names[0]))
    text = script.Script(inventory).text_arrays(sentence)
    text |= Cast(inventory, "").arrays(sentence)
    return text, text | script.prosody_arrays(sentence, text, np.ones(len(text["phone_labels"]), int))


def _any_size(like: script.Arrays) -> Batch:
    rows, *lengths = jax.export.symbolic_shape(", ".join(["rows", *_AXES.values()]))
    length = dict(zip(_AXES, lengths, strict=True))
    return {
        name: jax.ShapeDtypeStruct((rows, length[name.partition("_")[0]], *array.shape[2:]), array.dtype)
        for name, array in pack([], Size.of_row(128), like).items()
    }
