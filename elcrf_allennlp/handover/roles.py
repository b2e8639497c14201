"""What each word of a sentence does to the things in it, as one letter a word."""

import re
from typing import NamedTuple

from elcrf_allennlp.handover.sentences import Sentence

OTHER, PEER = "X", "P"  # any word that isn't listed; another value of the kind in hand
# Hyphens join the words of a phrase.
_WORDS = {
    # It denies.
    "N": "no not n't never nil none neither nor without cannot cant unable nothing non no-longer",
    # It denies each item of a list.
    "D": "deny denies denied denying free-of free-from negative-for",
    # It stops a medicine.
    "S": """stop stops stopped stopping cease ceases ceased ceasing discontinue discontinued
        withhold withheld withholding hold held holding on-hold omit omitted avoid avoided avoiding
        refuse refuses refused refusing decline declines declined suspend suspended miss missed skip
        skipped off cancel cancelled pause paused forget forgot forgotten contraindicated instead-of
        withdrawn w-/-h d-/-c""",
    # It rules a finding out.
    "R": "ruled-out excluded negative absent",
    # It replaces or ends a thing, or puts it in the past.
    "C": """switch switched switching swap swapped replace replaces replaced instead changed-to
        changed-from changed-over in-place-of rather-than wean weaned weaning taper tapered finished
        completed resolved cleared settled gone removed ran-out run-out used-to previously formerly
        in-the-past as-a-child in-childhood last-year last-month last-week was-on were-on had-been
        was-taking outgrew outgrown grew-out""",
    # It dates a thing, or says that it disagreed with the patient. Only a medicine is in doubt so.
    "M": """from ago previous prior past former earlier yesterday until took will tomorrow allergic
        allergy allergies intolerant reaction""",
    # It sets a condition.
    "I": "if unless whether provided providing as-long-as in-case depending only-when only-once",
    # It hedges.
    "H": """may might maybe could should-she should-he consider considering possible possibly
        perhaps probable probably likely unlikely suspected suspect unsure unclear sure certain
        think query ? rule-out exclude risk-of once-the once-she once-he when-the""",
    # It is another person.
    "K": """husband wife partner spouse mother mum mom father dad parent parents son sons daughter
        daughters children brother brothers sister sisters sibling siblings twin aunt uncle cousin
        niece nephew grandmother grandfather grandson granddaughter grandchild family relative
        relatives friend neighbour neighbor carer visitor roommate girlfriend boyfriend baby
        another-patient other-patient next-bed maternal paternal""",
    # It gives a medicine.
    "G": """give gives given giving gave administer administered take takes taken taking start
        started starting commence commenced restart restarted recommence recommenced resume resumed
        continue continues continued continuing use uses used using prescribe prescribed chart
        charted ordered need needs needed needing require requires required requiring receive
        receives received receiving get gets getting got want wants wanted indicated offer offered
        due running""",
    "B": """is are was were be been being has have had having do does did must should can would
        remains remain 's""",
    "T": "on for to of",
    "W": "with after since despite following under at in by while via per before as",
    "A": ", and & / plus",
    "O": "or",
    "E": ". ; ! but however although though except so because which who then otherwise",
    "U": "she he we i you patient pt",
    "Y": "it they them this that these both",
    # It changes nothing.
    "F": """a an the any all some his her their him nurses please further more longer other regular
        usual known history signs sign evidence complaints morning evening night today tonight
        overnight dose doses tablet tablets patch infusion injection inhaler puffer sliding scale iv
        im po sc subcut oral orally intravenous intravenously prn daily nightly once twice three
        four times day every each hourly hours bd tds qid mane nocte mg mcg g ml units yet ever now
        currently still also again already just well stable controlled ongoing good effective
        increased reduced regularly ca wo : - ( ) no-change no-changes no-problem no-problems
        no-issues no-concerns no-relief no-effect no-side-effects no-ill-effects no-improvement
        no-better not-only nil-by-mouth effect""",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_OPENINGS = frozenset(word.partition("-")[0] for word in _ROLES if "-" in word[1:])
_LONGEST = 3  # words of a phrase
_TOKEN = re.compile(r"[^\W\d_]+?(?=n't)|n't|'s\b|\d(?:[\w.]*\w)?|\w+|([^\w\s])\1*", re.IGNORECASE)


class Word(NamedTuple):
    text: str  # in lower case
    start: int
    end: int
    role: str


def words_of(sentence: Sentence) -> list[Word]:
    """A listed phrase is one word. A number, and a mark that isn't listed, change nothing."""
    tokens = list(_TOKEN.finditer(sentence.text.replace("’", "'")))
    texts, words, done = [token[0].lower() for token in tokens], [], 0
    while done < len(tokens):
        text, past = texts[done], done + 1
        for end in (
            range(done + 2, min(done + _LONGEST, len(texts)) + 1) if text in _OPENINGS else ()
        ):
            if (phrase := "-".join(texts[done:end])) in _ROLES:
                text, past = phrase, end
        role = _ROLES.get(text, OTHER if text[0].isalpha() else "F")
        words.append(
            Word(
                text,
                sentence.start + tokens[done].start(),
                sentence.start + tokens[past - 1].end(),
                role,
            )
        )
        done = past
    return words
