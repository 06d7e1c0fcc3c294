import dataclasses

import numpy as np
import pytest

from emotts_jax.errors import InputError
from emotts_jax.training.warm_start import carried_over


def renamed(bundle, **names):
    return dataclasses.replace(bundle, inventory=dataclasses.replace(bundle.inventory, **names))


def started(earlier, bundle):
    fresh = bundle.blueprint(training=True).initialise(7)
    return carried_over(earlier, bundle, fresh), fresh


def test_entries_follow_their_names_and_a_new_name_starts_fresh(tiny_bundle):
    old, inventory = tiny_bundle.arrays["acoustic"], tiny_bundle.inventory
    newcomer = dataclasses.replace(inventory.voices[0], name="newcomer")
    other = renamed(tiny_bundle, voices=(newcomer, *inventory.voices[::-1]), symbols=inventory.symbols[1:])
    weights, fresh = started(tiny_bundle, other)
    assert np.array_equal(weights["voices"], [fresh["voices"][0], *old["voices"][::-1]])
    table = "encoder/embedding/tables/0"
    assert np.array_equal(weights[table], np.delete(old[table], 1, axis=0))
    assert np.array_equal(weights["decoder/head/kernel"], old["decoder/head/kernel"])


def test_every_weight_that_grows_with_the_data_set_is_carried_there_and_back(tiny_bundle):
    rng, inventory = np.random.default_rng(0), tiny_bundle.inventory
    old = {name: rng.random(x.shape, np.float32) for name, x in tiny_bundle.arrays["acoustic"].items()}
    grown = renamed(
        tiny_bundle,
        symbols=("new", *inventory.symbols),
        tones=("new", *inventory.tones),
        emotions=(inventory.emotions[0], "new", *inventory.emotions[1:]),
        voices=(dataclasses.replace(inventory.voices[0], name="new"), *inventory.voices),
    )
    there, _ = started(dataclasses.replace(tiny_bundle, arrays={"acoustic": old}), grown)
    back, _ = started(dataclasses.replace(grown, arrays={"acoustic": there}), tiny_bundle)
    for name in old:
        assert np.array_equal(back[name], old[name]), name


def test_other_sizes_are_refused_with_the_flag_to_give(tiny_bundle):
    model = tiny_bundle.config["model"]
    wider = dataclasses.replace(tiny_bundle, config=tiny_bundle.config | {"model": model | {"width": 48}})
    with pytest.raises(InputError, match=f"--config.model.width={model['width']}"):
        started(tiny_bundle, wider)
