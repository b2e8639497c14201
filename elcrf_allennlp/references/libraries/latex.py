"""Text from LaTeX, and as LaTeX that compiles and that BibTeX can sort, shorten and re-case."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

_SPECIAL = {
    **{mark: "\\" + mark for mark in "%&#_$"},
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': "{''}",
}
_SPELT = {spelt: mark for mark, spelt in _SPECIAL.items()}
_SPELT |= {r"\textless": "<", r"\textgreater": ">", "-{}": "-", "'{}": "'", "`{}": "`"}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}
_LINK = re.compile(r"\\href\s*\{[^{}]*\}")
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
_MATHEMATICS = re.compile(r"\\ensuremath\{(.*)\}")
_LIGATURE = re.compile(r"([-'`])(?=\1)")  # two of them would be another mark
_INITIAL = re.compile(r"(?<![^ ~-])[^\x00-\x7f]")
_THREE_BYTES = 0xE0  # in UTF-8, the lowest first byte of a letter that has more than two
_DEFINITION = r"""\providecommand{\elcrfletter}[2]{\ifnum\ifcsname u8:\detokenize{#1}\endcsname
  \ifcsname\encodingdefault\string\k\endcsname 0\else 1\fi\else 1\fi=1
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{#2}\fi}"""


def latex(text: str) -> str:
    pieces = _LIGATURE.sub("\\1\0", unicodedata.normalize("NFC", text).replace("\0", " "))
    return "{}".join("".join(map(_character, piece)) for piece in pieces.split("\0"))


@lru_cache(maxsize=4096)
def _character(one: str) -> str:
    """Only a Latin letter becomes a command, since other programs garble the rest. See
    `stand_ins` for those."""
    if one.isascii():
        return _SPECIAL.get(one, one if one.isprintable() else " ")
    command = _command(one)
    if command and "ensuremath" not in command:
        # BibTeX changes the case within `{\...}`, which is right for an accent alone.
        return f"{{{{{command}}}}}" if "\\text" in command else f"{{{command}}}"
    return one if one.isprintable() else " "


def _command(one: str) -> str:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    command = get_builtin_uni2latex_dict().get(ord(one), "")
    names = _COMMAND.findall(command)
    is_usable = names and _IN_KERNEL.issuperset(names) and not unicodedata.combining(one)
    return command if is_usable else ""


def can_be_shortened(given_names: str) -> bool:
    """To shorten a name, BibTeX takes the first byte of a letter that is no command. `stand_ins`
    lets LaTeX get past that for a letter of two bytes, and can't for a longer one."""
    return all(len(initial.encode()) < 3 for initial in _INITIAL.findall(latex(given_names)))


def stand_ins(text: str) -> str:
    """A preamble under which pdfLaTeX does not stop where its fonts lack a letter of this text, and
    prints a symbol or a transliteration. Other programs pass over it, and get the letter itself."""
    from anyascii import anyascii

    calls = []
    for one in sorted(one for one in set(text) if not one.isascii()):
        symbol = _MATHEMATICS.sub(r"$\1$", _command(one))
        calls.append(f"\\elcrfletter{{{one}}}{{{symbol or latex(anyascii(one))}}}")
    for byte in sorted({initial.encode()[0] for initial in _INITIAL.findall(text)}):
        calls += [f"\\elcrfletter{{^^{byte:x}.}}{{?.}}"] if byte < _THREE_BYTES else []
    rows = "".join("\n  " + "".join(calls[i : i + 5]) for i in range(0, len(calls), 5))
    return f"@preamble{{{{{_DEFINITION}{rows}}}}}\n" if calls else ""


def with_case_kept(title: str) -> str:
    """Braces the words with capitals, since only the writer knows which are names."""
    words = re.split(r"([\s/-]+)", title)
    kept = (any(map(str.isupper, word[not i :])) for i, word in enumerate(words))
    return "".join(
        f"{{{latex(word)}}}" if keep else latex(word)
        for word, keep in zip(words, kept, strict=True)
    )


def from_latex(latex: str) -> str:
    """By a table where that does, since the library takes a millisecond."""
    latex, (form, meanings) = _LINK.sub("", latex), _spellings()
    rest = form.sub("", latex)
    if "\\" in rest or rest.count("$") > 1 and not re.search(r"\$ ?\d", rest):
        try:
            return _reader()(re.sub(r"(?<!\\)([%&#])", r"\\\1", latex))
        except (ValueError, LookupError, AttributeError, TypeError):  # a macro lacks its parts
            pass
    return unicodedata.normalize("NFC", form.sub(lambda found: meanings[found[0]], latex))


@cache
def _spellings() -> tuple[re.Pattern[str], dict[str, str]]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    codes = sorted(get_builtin_uni2latex_dict().items(), reverse=True)  # so that the lowest counts
    meanings = {f"{{{command}}}": chr(code) for code, command in codes if command[:1] == "\\"}
    meanings = {spelt: letter for spelt, letter in meanings.items() if letter < "\u2200"}
    meanings |= _SPELT | _LIGATURES
    return re.compile("|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))), meanings


@cache
def _reader() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text().latex_to_text
