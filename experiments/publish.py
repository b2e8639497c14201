"""Writes each table of docs/taggers/results.md between its `<!-- name -->` and `<!-- end -->`
lines, and results.json."""

import re
from pathlib import Path

from elcrf_allennlp.sources.files import replacing
from experiments.ledger import Ledger
from experiments.tables import TABLES


def publish(root: Path) -> None:
    ledger, page = Ledger(root / "experiments/results.json"), root / "docs/taggers/results.md"
    text = re.sub(
        r"(?s)<!-- ([\w-]+) -->\n.*?<!-- end -->",
        lambda block: f"<!-- {block[1]} -->\n{TABLES[block[1]](ledger)}<!-- end -->",
        page.read_text("utf-8"),
    )
    with replacing(page) as file:
        file.write(text)
    ledger.save()
