"""Loading a config, and applying `--config.a.b=x` overrides to it."""

import ast
import importlib
import math
import pkgutil
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from emotts_jax.errors import InputError, unknown_name

_SHIPPED = "emotts_jax.configs"
# By the end of a setting's name. Every other number is finite and not negative.
_AT_LEAST_ONE = ("width", "hidden", "frames", "average_steps")
_BELOW_ONE = ("dropout", "heldout_share")


def shipped_configs() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(importlib.import_module(_SHIPPED).__path__)]


def load_config(name_or_file: str, overrides: Mapping[str, Any] | None = None) -> ConfigDict:
    """A locked config. A file is Python with a `get_config()`; an override is a value or its spelling."""
    if name_or_file in shipped_configs():
        config = importlib.import_module(f"{_SHIPPED}.{name_or_file}").get_config()
    elif Path(name_or_file).is_file():
        try:
            config = ConfigDict(runpy.run_path(name_or_file)["get_config"]())
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(
                f"{name_or_file} must be Python whose get_config() gives a config. {cause}"
            ) from error
    else:
        raise unknown_name("config or config file", name_or_file, shipped_configs())
    settings, usual = (
        flatten(config.to_dict()),
        flatten(importlib.import_module(f"{_SHIPPED}.base").get_config().to_dict()),
    )
    if unknown := settings.keys() - usual.keys():
        raise unknown_name("setting", min(unknown), usual)
    if missing := usual.keys() - settings.keys():
        raise InputError(f"{name_or_file} lacks {min(missing)}. Start from one of `{_SHIPPED}`.")
    for key, value in (overrides or {}).items():
        if key not in settings:
            raise unknown_name("setting", key, settings)
        value = _as_type_of(usual[key], value)
        _check(key, value, usual[key])
        with config.ignore_type():
            config.update_from_flattened_dict({key: value})
    for key, value in flatten(config.to_dict()).items():
        _check(key, value, usual[key])
    return config.lock()


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted names."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def _as_type_of(default: Any, value: Any) -> Any:
    if not isinstance(value, str) or isinstance(default, str):
        return value
    try:
        parsed = ast.literal_eval(value.capitalize() if isinstance(default, bool) else value)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        parsed = value
    if isinstance(default, tuple):
        if isinstance(parsed, str):
            return tuple(part.strip() for part in parsed.split(",") if part.strip())
        return tuple(parsed) if isinstance(parsed, list | tuple) else (parsed,)
    return float(parsed) if isinstance(default, float) and type(parsed) is int else parsed


def _check(key: str, value: Any, usual: Any) -> None:
    kinds: Any = {tuple: (tuple, list), float: (float, int)}.get(type(usual), (type(usual),))
    if not isinstance(value, kinds) or isinstance(value, bool) != isinstance(usual, bool):
        raise InputError(f"The setting {key} takes a value like {usual!r}, not {value!r}.")
    if isinstance(value, int | float):
        least, below = int(key.endswith(_AT_LEAST_ONE)), 1 if key.endswith(_BELOW_ONE) else math.inf
        if not least <= value < below:
            bound = " and less than 1" if below == 1 else ""
            raise InputError(
                f"The setting {key} must be a finite number, at least {least}{bound}, not {value}."
            )
    elif key == "batches.boost" and not all(map(_is_boost, value)):
        raise InputError(f"The setting {key} takes pairs like (('slt', 1.5),), not {value!r}.")
    elif key == "batches.buckets" and not value:
        raise InputError(f"The setting {key} cannot be empty.")


def _is_boost(pair: Any) -> bool:
    match pair:
        case (str(), int() | float() as factor):
            return 0 <= factor < math.inf
    return False
