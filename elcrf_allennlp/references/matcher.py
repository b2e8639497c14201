"""Comparing, merging and matching, as the Python interface and the service reach them."""

import os

from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching import comparison, matches, merging
from elcrf_allennlp.references.matching.matches import Catalogue, Library
from elcrf_allennlp.sources.text import read_whole


def catalogue(
    name: str | os.PathLike[str], mailto: str | None, address: str | None, keep: bool = True
) -> Catalogue:
    """Crossref, or a library, which is read at once so that a bad one stops a job early."""
    if name == "crossref":
        from elcrf_allennlp.references.matching.crossref import Crossref

        return Crossref(address, mailto, keep)
    return Library(library_records(read_whole(os.fspath(name)), os.fspath(name)))


class Matcher:
    compared = staticmethod(comparison.compared)
    merged = staticmethod(merging.merged)
    doubtful = staticmethod(merging.doubtful)
    catalogue = staticmethod(catalogue)
    matched = staticmethod(matches.matched)
