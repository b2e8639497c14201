"""Imports AllenNLP and the user's packages, and never a file that only lies in the working folder.

AllenNLP's own walk puts that folder first on the path, and then imports each subpackage by its
last name alone, so a `data.py` or `models.py` there is run.
"""

import os
import pkgutil
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.machinery import FileFinder
from importlib.util import find_spec
from pathlib import Path

from elcrf_allennlp.errors import InputError

included: list[str] = []  # the user's packages that this process has imported
_UNWANTED = ("testing", "tools", "sanity_checks", "task_checklists")


def require_full_install() -> None:
    if find_spec("torch") is None or find_spec("elcrf_allennlp.models") is None:
        raise InputError(
            "this install only runs exported models (.elcrf). Training, and reading an archive, "
            "need the full install: `pip install .` in a checkout, as in docs/contributing.md"
        )


def load_plugin(packages: Iterable[str] = ()) -> None:
    require_full_install()
    try:
        import_module("elcrf_allennlp.plugin")
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from error
    include(packages)


def include(packages: Iterable[str]) -> None:
    """Packages that the user named, which may be in the working folder."""
    for name in packages:
        if name.partition(".")[0] != "elcrf_allennlp" and name not in included:
            sys.path.insert(0, folder := os.getcwd())
            try:
                import_tree(name)
            except ModuleNotFoundError as error:
                raise InputError(f"--include-package {name}: {error}") from error
            finally:
                sys.path.remove(folder)
            included.append(name)


def import_tree(name: str) -> None:
    """A package and its public submodules."""
    for found in pkgutil.iter_modules(getattr(import_module(name), "__path__", ())):
        unwanted = name.startswith("allennlp") and found.name in _UNWANTED
        if not found.name.startswith(("_", "test")) and not unwanted:
            import_tree(f"{name}.{found.name}")


class ForWorkers(list[str]):
    """AllenNLP's `include_package`, for the workers of a distributed run.

    They start afresh and do AllenNLP's walk, and unpickling this is the only code of ours that
    they run before it. So that imports what they need, and closes the working folder to imports.
    """

    def __reduce__(self) -> tuple[object, ...]:
        return _prepare_worker, (tuple(self),)


def _prepare_worker(packages: tuple[str, ...]) -> list[str]:
    load_plugin(packages)
    sys.path_importer_cache[os.path.realpath(os.getcwd())] = FileFinder(os.devnull)
    return []


def version() -> str:
    from importlib import metadata

    return metadata.version("elcrf_allennlp")


def starter() -> Path:
    """The folder of the configs and samples. A wheel carries them inside the package (see
    setup.py), and a checkout beside it."""
    package = Path(__file__).parent.parent
    root = package / "starter" if (package / "starter").is_dir() else package.parent
    if not (root / "training_config").is_dir():
        raise InputError("the configs and samples come with the full install of elcrf_allennlp")
    return root
