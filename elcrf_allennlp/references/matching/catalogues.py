"""What `--match` names: a library file, or Crossref."""

import os

from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching.matches import Catalogue, Library
from elcrf_allennlp.sources.text import read_whole

CROSSREF = "crossref"


def opened(name: str | os.PathLike[str], mailto: str | None, address: str | None) -> Catalogue:
    """A library is read at once, so that a bad one stops a job before it starts."""
    if name == CROSSREF:
        from elcrf_allennlp.references.matching.crossref import Crossref

        return Crossref(address, mailto)
    path = os.fspath(name)
    return Library(library_records(read_whole(path), path))
