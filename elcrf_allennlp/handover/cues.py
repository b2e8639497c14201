"""The words that make a value worth a second look. Nothing here says what they apply to."""

import re

# A hyphen stands for any gap between words, and a star for any letters.
_CUES = {
    "deny": """no not *n't dont doesnt didnt isnt wasnt arent werent hasnt havent hadnt wont cant
        shouldnt mustnt couldnt cannot never nil none neither nor without w/o unable nothing non
        deny* denie* free negative neg absent exclud* rule* r/o""",
    "stop": """stop* ceas* discontinu* withh* with-held hold* held w/h wh d/c* dc dc'd dcd omit*
        avoid* refus* declin* suspend* misse* missing skip* off cancel* paus* forg* contraindicat*
        withdr* revers* dropped remov* finish* complet* ended ran-out run-out out-of-stock
        unavailable defer* postpon* spat vomited resolv* cleared gone""",
    "replace": "switch* swap* replac* instead changed substitut* convert* wean* taper* rather-than",
    "condition": """if unless whether provided providing as-long-as in-case depending only pending
        when may might maybe could should consider* possib* perhaps probabl* *likely suspect* unsure
        unclear uncertain query* think risk-of""",
    "date": """used-to previous* former* prior past ago until last-year last-month last-week
        yesterday as-a-child childhood was-on were-on had-been was-taking took outgr* grew-out
        will to-start""",
    "give it to a relative": """husband wife partner spouse mother mum mom father dad parent parents
        son sons daughter* child children brother* sister* sibling* twin aunt* uncle cousin niece
        nephew grand* family fhx relative* friend* neighbo* carer visitor* roommate girlfriend
        boyfriend baby maternal paternal""",
    "give it to another patient": "another-patient other-patient next-bed next-door",
    "speak against a medicine": """allerg* anaphyla* intoleran* react* tomorrow halv* doubl*
        increas* decreas* reduc*""",
}
# These name nothing, so no value is looked for by them, and a line of them alone is a heading.
_SMALL = """a an the and or but of on in at to for with by from as is are was were be been has have
    had do does did he she his her him it they this that all any some give take taking"""
_OF_MEDICINES = """given taken takes continue due regular current usual known new dose doses today
    tonight overnight morning afternoon evening night shift am pm daily twice bd tds qid mane nocte
    prn iv im po sc oral orally mg mcg g ml units tablet tablets patch infusion plan medication
    medications medicine medicines meds drug drugs still now then also please"""
SMALL, COMMON = frozenset(_SMALL.split()), frozenset(f"{_SMALL} {_OF_MEDICINES}".split())


def _any_of(*kinds: str) -> re.Pattern[str]:
    spelling = {"-": r"[\s-]+", "*": r"[a-z]{0,12}", "'": "['’]"}
    cues = [cue for kind in kinds for cue in _CUES[kind].split()]
    words = "|".join(cue.translate(str.maketrans(spelling)) for cue in cues)
    signs = r"|[?✗✘❌☐⊘∅]|\bø\b|\[ ?\]|-ve\b" if "condition" in kinds else ""
    return re.compile(rf"(?i)\b(?:{words})\b{signs}")


FOR_MEDICINES = _any_of(*_CUES)
FOR_OTHERS = _any_of(*(kind for kind in _CUES if kind != "speak against a medicine"))
RELATIVES = _any_of("give it to a relative")
HELD = re.compile(r"(?i)\b(?:stopped|ceased|discontinued|withheld|held|on\s+hold|w/h|omitted)\b")


def names(text: str) -> set[str]:
    """Its words that may name a thing, in lower case."""
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    return {word for word in words if word not in COMMON and not FOR_MEDICINES.fullmatch(word)}
