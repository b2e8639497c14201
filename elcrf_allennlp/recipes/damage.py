"""What PDF extraction, OCR, pasting and hasty typing do to a reference."""

import random
import re
import unicodedata
from collections.abc import Callable

from elcrf_allennlp.recipes.pieces import Piece, Pieces

_DETACHED = {"\u0308": "¨", "\u0301": "´", "\u0300": "`", "\u0303": "˜", "\u0302": "ˆ"}
_MISREAD = {"l": "1", "i": "l", "O": "0", "m": "rn", "e": "c", "I": "l"}
_WORD = re.compile(r"[^\W\d]{5,}")
_IN_A_DOI = re.compile(r"(?<=\d{4})[/(]|(?<=\d\d)\)(?=\d{4})")  # where a line may break
_CUES = ("See", "See", "See also", "Cf.", "cf.", "Vgl.", "vgl.", "Siehe", "Cfr.", "See, e.g.,")
_ITALICS = (("*", "*"),) * 4 + (("_", "_"), ("**", "**"), ("<i>", "</i>"), ("<em>", "</em>"))
_SET_OFF = (("journal", "volume", "container-title"), ("journal", "container-title"), ("title",))


def _marked_up(pieces: Pieces, rng: random.Random) -> Pieces:
    """With the Markdown or HTML of a chatbot or a web page. Asterisks stick to a word's token."""
    is_part = any(label in ("journal", "container-title") for _, label in pieces)
    (opens, closes), set_off = rng.choice(_ITALICS), rng.choice(_SET_OFF) if is_part else ["title"]
    found: Pieces = []
    for text, label in pieces:
        if label in set_off and opens[0] == "<":
            found += Piece(opens), Piece(text, label), Piece(closes)
        elif label in set_off:
            found.append(Piece(opens + text + closes, label))
        elif text.startswith("http") and opens[0] != "<":
            found += Piece("["), Piece(f"{text}]({text}", label), Piece(")")
        else:
            found.append(Piece(text, label))
    people = [i for i, (_, label) in enumerate(found) if label.startswith("author/")]
    if people and rng.random() < 0.25:
        first, last = people[0], people[-1]
        found[first] = found[first]._replace(text="**" + found[first].text)
        found.insert(last + 1, Piece("**"))
    return found


def _detached(text: str) -> str:
    apart = unicodedata.normalize("NFD", text)
    apart = re.sub("i(?=[\u0300-\u0308])", "ı", apart)
    return re.sub(f"(.)([{''.join(_DETACHED)}])", lambda m: _DETACHED[m[2]] + m[1], apart)


def damaged(pieces: Pieces, rng: random.Random) -> Pieces:
    def sometimes(
        pattern: str | re.Pattern[str], chance: float, change: Callable[[str], str]
    ) -> Callable[[str], str]:
        return lambda text: re.sub(
            pattern, lambda m: change(m[0]) if rng.random() < chance else m[0], text
        )

    def within(word: str, insert: str) -> str:
        cut = rng.randint(3, len(word) - 2)
        return word[:cut] + insert + word[cut:]

    harms = (
        # A word that the model has never seen hashes to any row at all, so it must meet such words.
        (0.6, sometimes(_WORD, 0.2, lambda word: within(word, rng.choice("aeinorst")))),
        (0.06, sometimes(_WORD, 0.12, lambda word: within(word, rng.choice(["-\n", "- ", "-"])))),
        (0.05, sometimes(r"(?<=\w) (?=[^\W\d])", 0.1, lambda _: "")),
        (0.05, sometimes(r"[.,;:()/-]", 0.6, lambda mark: rng.choice([f" {mark}", f" {mark} "]))),
        (0.04, sometimes(r"(?<=[.,;:]) ", 0.7, lambda _: "")),
        (0.02, sometimes(r"[liOmeI]", 0.04, _MISREAD.__getitem__)),
        (0.03, lambda text: text.replace("fi", "ﬁ").replace("fl", "ﬂ")),
        (0.03, lambda text: text.replace("-", rng.choice("–‐")) if "10." in text else text),
        (0.15, sometimes(_IN_A_DOI, 0.2, lambda part: rng.choice([f" {part}", f"{part} "]))),
        (0.01, lambda text: text.replace("&", "&amp;")),
        (0.06, _detached),
        (0.006, str.upper),
        (0.006, str.lower),
    )
    for chance, harm in harms:
        if rng.random() < chance:
            pieces = [Piece(harm(text), label) for text, label in pieces]
    if rng.random() < 0.025:
        bare = sometimes(r"[.,;:()“”\"]", rng.choice([0.5, 1, 1]), lambda _: " ")
        pieces = [Piece(text if label else bare(text), label) for text, label in pieces]
    if rng.random() < 0.05:
        pieces = _marked_up(pieces, rng)
    if rng.random() < 0.015 and not any(label == "citation-number" for _, label in pieces):
        pieces = [Piece(f"{rng.choice(_CUES)} "), *pieces]
    if rng.random() < 0.1 and not pieces[-1].label:
        pieces = [*pieces[:-1], Piece(pieces[-1].text.rstrip(". "))]
    return pieces
