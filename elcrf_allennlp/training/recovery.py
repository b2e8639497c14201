"""What `--recover` needs beyond AllenNLP's checkpoint: the random state, and a whole config."""

import json
import os
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import Params

from elcrf_allennlp.sources.files import replacing

_CONFIG, _SPARE = "config.json", ".config.json"


def random_state(device: torch.device) -> dict[str, object]:
    """In types that `torch.load` takes without running code."""
    kind, keys, *rest = np.random.get_state()
    return {
        "python": random.getstate(),
        "numpy": (kind, np.asarray(keys).tolist(), *rest),
        "torch": torch.get_rng_state().tolist(),
        "cuda": torch.cuda.get_rng_state().tolist() if device.type == "cuda" else [],
    }


def set_random_state(state: dict[str, Any]) -> None:
    random.setstate(state["python"])
    np.random.set_state(state["numpy"])
    torch.set_rng_state(torch.tensor(state["torch"], dtype=torch.uint8))
    if state["cuda"] and torch.cuda.is_initialized():
        torch.cuda.set_rng_state(torch.tensor(state["cuda"], dtype=torch.uint8))


def allow_numpy_numbers() -> None:
    """Some schedulers leave numpy's numbers in a checkpoint, and newer torch refuses those."""
    numbers = (np.float64(0).__reduce__()[0], np.dtype, type(np.dtype(np.float64)))
    getattr(torch.serialization, "add_safe_globals", list)(list(numbers))


def keep_config(folder: str | os.PathLike[str]) -> None:
    """AllenNLP rewrites config.json in place at every start, so a kill then leaves half of it."""
    if (config := _read(Path(folder, _CONFIG))) is not None:
        _write(config, Path(folder, _SPARE))


def mend_config(folder: Path, source: str, overrides: str) -> None:
    """Restores a half-written config.json: from its spare, or else from the user's own config."""
    path = folder / _CONFIG
    if not path.exists():
        return
    config = _read(path) or _read(folder / _SPARE)
    if config is not None:
        _write(config, path)
    given = Params.from_file(source, overrides).as_dict(quiet=True)
    config = config or given
    if config.get("trainer", {}).get("type") == "resumable" and "type" not in given["trainer"]:
        del config["trainer"]["type"]  # that is the default
    _write(config, path)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_text("utf-8"))
    except (OSError, ValueError):
        return None


def _write(config: object, path: Path) -> None:
    with replacing(path) as file:
        json.dump(config, file, indent=4)
