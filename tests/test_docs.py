import re

from allennlp.common import Registrable

import elcrf_allennlp.plugin  # noqa: F401
from tests.helpers import ROOT


def test_the_reference_has_every_registered_name_and_setting():
    names = {
        name
        for base, entries in Registrable._registry.items()
        for name, (kind, _) in entries.items()
        if kind.__module__.startswith("elcrf_allennlp") and base.__name__ != "Subcommand"
    }
    for path in (ROOT / "training_config").rglob("*.*sonnet"):
        names.update(re.findall(r"(\w+)::", path.read_text("utf-8")))
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference.md").read_text("utf-8")))
    assert len(names) > 50 and not names - documented
