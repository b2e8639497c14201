"""The models that come with the package."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
PARSER, CUTTER, SPLITTER = (str(MODELS / f"{n}.elcrf") for n in ("parser", "cutter", "splitter"))
CALLOUTS = str(MODELS / "callouts.elcrf")
