"""Where the note on another patient begins, by the names, ages and beds that the tagger found."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import MAX_TOKENS, InputError
from elcrf_allennlp.handover.cues import RELATIVES
from elcrf_allennlp.handover.form import AGE, BED, GIVEN, LAST, REASON, ROOM, TITLE, quoted
from elcrf_allennlp.handover.sentences import sentences_of, starts_of_lines
from elcrf_allennlp.handover.shapes import Form
from elcrf_allennlp.handover.values import meaning, typed

Result = Form | InputError
Fact = tuple[str, str]  # a label and a value
_SIGNS = (TITLE, GIVEN, LAST, AGE, BED, ROOM, REASON)
_NEXT = re.compile(r"(?i)\b(?:next|another|second) (?:patient|pt)\b")
_A_DOCTOR = re.compile(r"(?i)\b(?:dr|doctor|prof)\b\.? \w+")
_NEAR = 40  # characters between the parts of an introduction


def by_patient(
    passage: Passage, result: Result, tag: Callable[[Passage], Result]
) -> Iterator[tuple[Passage, Result]]:
    """A form is warned of what dividing may have given to the wrong patient. `division` repeats
    that part of its `warning`, which can't be found again from the form's own text."""
    parts = list(_divided(passage, result, tag))
    forms = [one for _, one in parts if not isinstance(one, InputError)]
    for form, doubt in (*_doubtful_cuts(forms), *_named_elsewhere(forms)):
        form["warning"] = "; ".join(filter(None, (form.get("warning"), doubt)))
        form["division"] = "; ".join(filter(None, (form.get("division"), doubt)))
    yield from parts


def _doubtful_cuts(forms: Sequence[Form]) -> Iterator[tuple[Form, str]]:
    for above, below in pairwise(forms):
        last, first = sentences_of(above["text"])[-1], sentences_of(below["text"])[0]
        whole = above["text"][last.start :] + first.text
        is_amid = len(sentences_of(whole)) == 1 and not re.search(r"[\r\n]\s*$", above["text"])
        has_values = any(span["start"] >= last.start for span in above["spans"])
        is_vague = not any(span["label"] in (AGE, BED, ROOM) for span in above["spans"])
        if (is_amid and has_values) or is_vague:
            doubt = f"the text was divided by patient after {quoted(last.text)}, perhaps wrongly"
            yield from ((above, doubt), (below, doubt))


def _named_elsewhere(forms: Sequence[Form]) -> Iterator[tuple[Form, str]]:
    """As in "Back to Kay". Both forms quote the sentence, since one has what the other lacks."""
    names = [_names(form) for form in forms]
    counts = Counter(name for own in names for name in own)
    # A name that several patients share points to none of them.
    owners = {name: n for n, own in enumerate(names) for name in own if counts[name] == 1}
    for form, own in zip(forms, names, strict=True):
        for one in sentences_of(form["text"]):
            words = set(re.findall(r"\w+", _A_DOCTOR.sub("", one.text))) - own
            for number in sorted({owners[word] for word in words if word in owners}):
                yield form, f"this may be about another patient: {quoted(one.text)}"
                yield forms[number], f"another form may name this patient: {quoted(one.text)}"


def _names(form: Form) -> set[str]:
    """The words of the first given name and the first last name."""
    first = {span["label"]: span["text"] for span in reversed(form["spans"])}
    return set(re.findall(r"\w{2,}", f"{first.get(GIVEN, '')} {first.get(LAST, '')}"))


def _divided(
    passage: Passage, result: Result, tag: Callable[[Passage], Result]
) -> Iterator[tuple[Passage, Result]]:
    """Each patient's part is tagged again by itself. A text that is too long for the model is
    divided from its start."""
    head = passage._replace(text=passage.text[:MAX_TOKENS])
    read = tag(head) if isinstance(result, InputError) else result
    cuts = [] if isinstance(read, InputError) else starts(read["spans"], read["text"])
    if not cuts:
        yield passage, result
        return
    line = passage.line
    for start, end in pairwise([0, *cuts, len(passage.text)]):
        part = passage._replace(line=line, text=passage.text[start:end])
        yield from _divided(part, tag(part), tag)
        line += len(re.findall(r"\r\n?|\n", part.text))


def starts(spans: Sequence[Span], text: str) -> list[int]:
    """Of each patient after the first: another name, with another age, bed or reason for coming."""
    breaks = [one.start for one in sentences_of(text)]
    breaks += [end.end() for end in re.finditer(r"[\r\n](?=\S)", text)]
    lines, introduced = starts_of_lines(text), 0
    found: list[int] = []
    known: set[Fact] = set()  # of the patient in hand
    for group in _introductions(spans, text, breaks):
        first, facts = group[0]["start"], _facts(group)
        opening = max(at for at in breaks if at <= first)
        is_amid = any(opening < span["end"] <= first for span in spans)
        lead = text[opening:first][-_NEAR:]
        signs = {label for label, _ in facts - known} - {LAST}
        if is_amid or all(span["label"] != LAST for span in group):  # a doctor, or a nickname?
            signs &= {label for label, _ in known} - {REASON}
        old, new = ({word for label, word in some if label == LAST} for some in (known, facts))
        if old - new and new - old and (signs or _NEXT.search(lead)) and not RELATIVES.search(lead):
            has_its_line = opening in lines and introduced <= opening
            found.append(first if is_amid and not has_its_line else opening)
            known = set()
        known |= facts
        introduced = group[-1]["end"]
    return found


def _introductions(spans: Sequence[Span], text: str, breaks: list[int]) -> list[list[Span]]:
    """Runs of names, ages and beds that stand close together, with the reason that follows."""
    groups: list[list[Span]] = []
    for span in spans:
        if span["label"] not in _SIGNS or not (typed(span["label"]) or str)(span["text"]):
            continue
        group = groups[-1] if groups else [span]
        labels, gap = [one["label"] for one in group], text[group[-1]["end"] : span["start"]]
        is_again = span["label"] in labels and (span["label"] != labels[-1] or gap.strip())
        # "That was bed 4." closes a note, unless its patient was in another.
        is_apart = any(group[-1]["end"] <= at <= span["start"] for at in breaks)
        is_lone = is_apart and labels[-1] not in (GIVEN, LAST) and len(labels) == 1
        beds = {meaning(one) for some in groups[-2:] for one in some if one["label"] == BED}
        is_signed_off = is_lone and group[0]["start"] not in breaks and len(beds) < 2
        if groups and not (is_again or is_signed_off or REASON in labels or len(gap) > _NEAR):
            group.append(span)
        elif span["label"] != REASON:
            groups.append([span])
    return groups


def _facts(spans: Sequence[Span]) -> set[Fact]:
    """A name gives each of its words, whichever part it was taken for."""
    names = " ".join(meaning(span) for span in spans if span["label"] in (GIVEN, LAST))
    others = (span for span in spans if span["label"] not in (TITLE, GIVEN, LAST))
    return {(one["label"], meaning(one)) for one in others} | {(LAST, one) for one in names.split()}


def warning(spans: Sequence[Span], text: str) -> str:
    """Quotes any lesser sign of a second patient."""
    signs = _NEXT.findall(text, spans[0]["end"] if spans else _NEAR)[:1]
    for label in (GIVEN, LAST, AGE, BED, ROOM):
        each = {meaning(span): span["text"] for span in spans if span["label"] == label}
        signs += list(each.values())[:3] if len(each) > 1 else []
    quotes = ", ".join(map(quoted, signs))
    return quotes and f"this may be about more than one patient, since it has {quotes}"
