"""Text as LaTeX that compiles, and that BibTeX's styles can sort, shorten and re-case."""

import re
import unicodedata
from functools import lru_cache

_SPECIAL = {
    **{mark: "\\" + mark for mark in "%&#_$"},
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
}
# What LaTeX has without any package. pylatexenc's other commands need one, or the T1 encoding.
_LETTERS = "c u v H r d b i j o l O L ss ae AE oe OE aa AA S P ensuremath"
_TEXT = """quoteleft quoteright quotedblleft quotedblright emdash endash degree pm times mu euro
    sterling registered copyright trademark section ellipsis bullet periodcentered exclamdown
    questiondown dagger div onesuperior twosuperior threesuperior onehalf ordmasculine ordfeminine
    numero minus"""
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega"""
_MATHS = """Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega leq geq neq approx sim infty
    leftarrow rightarrow leftrightarrow in pm partial ell cdot sum equiv otimes oplus nabla"""
_IN_KERNEL = frozenset(
    (
        *"`'\"^~=.,;/ -",
        *f"{_LETTERS} {_GREEK} {_MATHS}".split(),
        *(f"text{name}" for name in _TEXT.split()),
        *(f"var{name}" for name in _GREEK.split()),
    )
)
_COMMAND = re.compile(r"\\([a-zA-Z]+|.?)")
_DEFINITION = r"""\providecommand{\elcrfletter}[2]{\ifnum\ifcsname u8:\detokenize{#1}\endcsname
  \expandafter\ifx\csname\encodingdefault\string\k\endcsname\relax 1\else 0\fi\else 1\fi=1
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{#2}\fi}"""


def latex(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


@lru_cache(maxsize=4096)
def _character(one: str) -> str:
    """A letter that LaTeX has no command for stays as it is; see `stand_ins`."""
    if one.isascii():
        return _SPECIAL.get(one, one if one.isprintable() else " ")
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    command = get_builtin_uni2latex_dict().get(ord(one), "")
    names = _COMMAND.findall(command)
    if names and _IN_KERNEL.issuperset(names) and not unicodedata.combining(one):
        # BibTeX changes the case within `{\...}`, which is right for an accent alone.
        is_symbol = "ensuremath" in command or "\\text" in command
        return f"{{{{{command}}}}}" if is_symbol else f"{{{command}}}"
    return one if one.isprintable() else " "


def stand_ins(text: str) -> str:
    """A preamble under which pdfLaTeX prints a transliteration, and does not stop, where its fonts
    lack a letter of this text. Other programs pass over it, and get the letter itself."""
    from anyascii import anyascii

    letters = sorted(one for one in set(text) if not one.isascii())
    calls = [f"\\elcrfletter{{{one}}}{{{latex(anyascii(one))}}}" for one in letters]
    rows = "".join("\n  " + "".join(calls[i : i + 5]) for i in range(0, len(calls), 5))
    return f"@preamble{{{{{_DEFINITION}{rows}}}}}\n" if letters else ""


def with_case_kept(title: str) -> str:
    """Braces the words with capitals, since only the writer knows which are names."""
    words = re.split(r"([\s/-]+)", title)
    kept = (any(map(str.isupper, word[not i :])) for i, word in enumerate(words))
    return "".join(
        f"{{{latex(word)}}}" if keep else latex(word)
        for word, keep in zip(words, kept, strict=True)
    )
