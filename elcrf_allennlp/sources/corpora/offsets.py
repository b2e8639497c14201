"""Texts with labelled offsets, as doccano, Prodigy, Label Studio, brat, spaCy, GLiNER and Hugging
Face's data sets keep them. A JSON shape is told by its keys."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from elcrf_allennlp.engine.labels.schemes import PREFIXES, Scheme, respellings
from elcrf_allennlp.engine.text.documents import spaced
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.tokens import Offsets
from elcrf_allennlp.errors import InputError

Row = tuple[Any, str]  # some JSON, and where it stands
_BETWEEN_TASKS = re.compile(r"(?:[\s,\]]|\[(?=\s*[\[{\]]))*")
_BRAT_SPAN = re.compile(r"T\S*\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_OF_SPANS = ("entities", "spans", "label", "labels")
_OF_TAGS = ("ner_tags", "tags", "labels")
_YES_OR_NO = ("ner", "spans", "classification", "text")  # Prodigy's views that mark nothing
_UNLABELLED = "skipped or not yet labelled"
_OTHER_PREFIX = re.compile(r"^[LUM](?=-)")
# Label Studio's own keys in "JSON-MIN", beside which the text stands.
_OF_THE_TOOL = frozenset(("annotator", "annotation_id", "created_at", "updated_at", "id"))

Spelling = Mapping[int | str, str]  # of the tags that are numbers, or spelt unlike ours


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    text: str | None = None  # as the file gives it
    is_piece: bool = False  # of a broken span
    where: str = ""  # if it has a line of its own


class Labelled(NamedTuple):
    text: str
    marks: list[Mark]
    where: str = ""
    is_partial: bool = False  # nothing is known of the words outside its marks
    counts_units: bool = False  # it says that an emoji counts as two characters


def of_brat(text: Iterable[Line], annotations: Iterable[Line], name: str) -> Labelled:
    marks = []
    for line in (line for line in annotations if line.text.startswith("T")):
        if not (span := _BRAT_SPAN.fullmatch(line.text.rstrip())):
            raise InputError("a T line needs a name, two offsets and the text", line.where)
        pieces = [list(map(int, piece.split())) for piece in span[2].split(";")]
        is_broken = len(pieces) > 1
        shown = None if is_broken else span[3]
        marks += [Mark(a, b, span[1], shown, is_broken, line.where) for a, b in pieces]
    return Labelled("".join(line.text + line.ending for line in text), marks, name)


def of_json(
    lines: Iterable[Line], name: str, tag_names: Sequence[str], left_out: Counter[str]
) -> Iterator[Labelled]:
    """One object a line, or a list of them."""
    return of_tasks(list(_tasks(lines, name)), tag_names, left_out)


def of_tasks(
    tasks: list[Row], tag_names: Sequence[str], left_out: Counter[str]
) -> Iterator[Labelled]:
    """Each comes with its place. `left_out` counts those that are no gold."""
    keys = Counter[str]()
    if any(isinstance(task, dict) and "annotation_id" in task for task, _ in tasks):
        tasks = _one_row_each(tasks, left_out)
    answered: dict[str, Labelled] = {}  # by text, the spans to which a person said yes
    respelt = respellings({tag for task, _ in tasks for tag in _tags(task, tag_names)} - {"O"})
    spelling = {tag: respelt.get(name, name) for tag, name in enumerate(tag_names)} | respelt
    for task, where in tasks:
        try:
            found = _labelled(task, spelling, keys)
        except InputError as error:
            raise InputError(error.cause, where) from None
        if isinstance(found, str):
            left_out[found] += 1
        elif found.is_partial:
            first = answered.setdefault(found.text, found._replace(marks=[], where=where))
            first.marks.extend(found.marks)
        else:
            yield found._replace(where=where)
    yield from answered.values()


def _tasks(lines: Iterable[Line], name: str) -> Iterator[Row]:
    text, decoder = "\n".join(line.text for line in lines), json.JSONDecoder()
    at, number = 0, 1
    while (start := _BETWEEN_TASKS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        number += text.count("\n", at, start)
        try:
            task, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = f"this is not JSON ({getattr(error, 'msg', 'it is nested too deeply')})"
            raise InputError(cause, f"{name}, line {getattr(error, 'lineno', number)}") from None
        yield task, f"{name}, line {number}"
        number += text.count("\n", start, at)


def _one_row_each(rows: list[Row], left_out: Counter[str]) -> list[Row]:
    """JSON-MIN has a row for each annotator of a task, and one for a task that has none."""
    by_task: dict[str, list[Row]] = {}
    for number, (row, where) in enumerate(rows):
        if not isinstance(row, dict):
            raise InputError(f"this is no labelled text: {row!s:.80}", where)
        is_done = row.get("annotation_id") not in (None, "") or any(
            map(_has_label_lists, row.values())
        )
        if is_done and not row.get("was_cancelled"):
            by_task.setdefault(repr(row.get("id", [number])), []).append((row, where))
        else:
            left_out[_UNLABELLED] += 1
    left_out["another annotation of the same task"] += sum(len(one) - 1 for one in by_task.values())
    return [max(reversed(some), key=lambda pair: _is_truth(pair[0])) for some in by_task.values()]


def _is_truth(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("ground_truth"))


def _labelled(task: Any, spelling: Spelling, keys: Counter[str]) -> Labelled | str:
    """Or else why the task is left out."""
    if isinstance(task, list) and len(task) == 2 and isinstance(task[1], dict):  # spaCy's
        task = {"entities": [], **task[1], "text": task[0]}
    if not isinstance(task, dict):
        raise InputError(f"this is no labelled text: {task!s:.80}")
    if task.get("answer", "accept") != "accept":
        return "rejected or ignored"
    if isinstance(task.get("data"), dict):
        return _of_label_studio(task, keys)
    if key := _key_of_tags(task):
        return _of_tags(task["tokens"], task[key], spelling)
    if "tokenized_text" in task:
        return _of_gliner(task["tokenized_text"], task.get("ner"))
    if "annotation_id" in task or any(_has_label_lists(value) for value in task.values()):
        values = [one for some in task.values() if _has_label_lists(some) for one in some]
        own = {key: value for key, value in task.items() if key not in _OF_THE_TOOL}
        return _with_its_text(own, values, keys)
    return _of_text_and_spans(task)


def _of_text_and_spans(task: dict[str, Any]) -> Labelled | str:
    text = task.get("text", task.get("data"))
    if not isinstance(text, str):
        raise InputError(f'it has no "text", only {list(task)[:9]}')
    given = [task[key] for key in _OF_SPANS if isinstance(task.get(key), list)]
    if not given and "answer" not in task:
        raise InputError(f"it has no list of spans under any of {', '.join(_OF_SPANS)}")
    marks = list(map(_mark, next(filter(None, given), [])))
    is_partial = task.get("_view_id") in _YES_OR_NO
    if is_partial and not marks:
        return "a yes to no span"
    marks += _inner_marks(task.get("inner_spans", ()), marks)
    return Labelled(text, marks, "", is_partial, task.get("offsets") == "utf-16")


def _inner_marks(given: Any, outer: list[Mark]) -> list[Mark]:
    """`--format doccano` keeps these aside. Each counts while the span around it still stands."""
    inner = [(_mark(span), span[-1]) for span in given]
    return [
        mark
        for mark, label in inner
        if any(o.label == label and o.start <= mark.start < mark.end <= o.end for o in outer)
    ]


def _key_of_tags(task: Any) -> str | None:
    for key in _OF_TAGS if isinstance(task, dict) and "tokens" in task else ():
        if isinstance(task.get(key), list) and all(type(tag) in (str, int) for tag in task[key]):
            return key
    return None


def _tags(task: Any, names: Sequence[str]) -> list[str]:
    given = task[key] if (key := _key_of_tags(task)) else []
    return [*names, *(tag for tag in given if isinstance(tag, str))]


def _has_label_lists(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and "start" in first and isinstance(first.get("labels"), list)


def _mark(span: Any) -> Mark:
    parts = span
    if isinstance(span, dict):
        start, end = (span.get(side, span.get(f"{side}_offset")) for side in ("start", "end"))
        parts = [start, end, span.get("label")]
    if not isinstance(parts, list) or list(map(type, parts[:3])) != [int, int, str]:
        raise InputError(f"a span needs a start, an end and the name of a label; got {span!s:.80}")
    text = span.get("text") if isinstance(span, dict) else None
    return Mark(parts[0], parts[1], parts[2], text if isinstance(text, str) else None)


def _of_label_studio(task: dict[str, Any], keys: Counter[str]) -> Labelled | str:
    """Of several people's annotations, the ground truth counts, or else the last."""
    try:
        given = task.get("annotations") or task.get("completions") or ()
        done = [one for one in given if not one.get("was_cancelled")]
        chosen: Any = max(reversed(done), key=_is_truth, default={"result": []})
        values = [one.get("value", {}) for one in chosen["result"]]
        spans = [value for value in values if "labels" in value]
    except (AttributeError, KeyError, TypeError):
        raise InputError("its `annotations` are not as Label Studio writes them") from None
    return _with_its_text(task["data"], spans, keys) if done else _UNLABELLED


def _with_its_text(data: dict[str, Any], values: list[Any], keys: Counter[str]) -> Labelled:
    """The user names the text's key. It is the one that the spans fit, as in the tasks before."""
    if not all(
        isinstance(value, dict) and isinstance(value.get("labels"), list) for value in values
    ):
        raise InputError("each of its spans needs a list of `labels`")
    marks = [_mark({**value, "label": label}) for value in values for label in value["labels"]]

    def fitness(key: str) -> tuple[int, int, bool, int]:
        fitting = sum(data[key][mark.start : mark.end] == mark.text for mark in marks)
        return fitting, keys[key], key == "text", len(data[key])

    best = max((key for key in data if isinstance(data[key], str)), key=fitness, default=None)
    if best is None:
        raise InputError(f"none of its values is a text; it has {list(data)[:9]}")
    keys[best] += bool(marks)
    return Labelled(data[best], marks)


def _spaced(tokens: object) -> tuple[str, Offsets]:
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise InputError("its tokens must be a list of strings")
    return spaced(tokens)


def _of_gliner(tokens: object, spans: Any) -> Labelled:
    """A span is its first token, its last token and its label."""
    text, offsets = _spaced(tokens)
    if not isinstance(spans, list):
        raise InputError('it has no list of spans under "ner"')
    marks = []
    for first, last, label, *_ in map(_mark, spans):
        if not 0 <= first <= last < len(offsets):
            raise InputError(
                f"the span from token {first} to {last} is not among its {len(offsets)}"
            )
        marks.append(Mark(offsets[first][0], offsets[last][1], label))
    return Labelled(text, marks)


def _of_tags(tokens: list[object], tags: list[Any], spelling: Spelling) -> Labelled:
    text, offsets = _spaced(tokens)
    if len(tokens) != len(tags):
        raise InputError(f"it has {len(tokens)} tokens and {len(tags)} tags")
    if unnamed := [tag for tag in tags if isinstance(tag, int) and tag not in spelling]:
        raise InputError(
            f"the tag {unnamed[0]} has no name. List the names in order, as the reader's "
            "`tag_names` or with --tag-names O,B-PER,I-PER"
        )
    named = (spelling.get(tag, tag) for tag in tags)
    spelt = [_OTHER_PREFIX.sub(lambda prefix: PREFIXES[prefix[0]], tag) for tag in named]
    spans = Scheme.infer(spelt).spans(spelt)
    marks = [Mark(offsets[s.start][0], offsets[s.end - 1][1], s.path[-1]) for s in spans]
    return Labelled(text, marks)
