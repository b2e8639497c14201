import csv
import io
import json
import re
from types import SimpleNamespace

import pytest

from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import LABELS
from elcrf_allennlp.handover.task import HANDOVER
from elcrf_allennlp.parser import Parser

NOTE = (
    "[Odette|Initials] [Larkspur|n_Lastname], [67 years old|years], [bed four|Bed], under [Dr mensah|Dr_Lastname]. "
    "[She|Gender] is not [allergic to penicillin|Allergy]. [She|Gender] has [warfarin|Medicine] [5 mg|Dosage] "
    "and [=2+2 <b>|Contraption|0.01]."
)


def result(marked, threshold=None):
    """`[text|the end of a label]`, with a confidence after that if it is not 0.9."""
    text, spans = "", []
    for plain, inner in re.findall(r"([^\[]+)|\[(.*?)\]", marked):
        value, *rest = (plain or inner).split("|")
        if inner:
            label = next(label for label in LABELS if label.endswith(rest[0]))
            place = {"start": len(text), "end": len(text) + len(value)}
            spans.append(
                {"label": label, "text": value, **place, "confidence": float([*rest, 0.9][1])}
            )
        text += value
    return {"text": text, "spans": spans, **filled(spans, text, threshold)}


def values(marked):
    record = result(marked)["record"]
    found = [value for fields in record.values() for some in fields.values() for value in some]
    return sorted(found, key=lambda value: value["start"])


def test_values_are_typed_and_repeats_merged():
    found = values(NOTE)
    assert [value["value"] for value in found[:6]] == [
        "Odette",
        "Larkspur",
        67,
        4,
        "Mensah",
        "female",
    ]
    assert found[5]["text"] == "She" and len(found[5]["mentions"]) == 2
    assert not any(value["conflict"] for value in found)


@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("[sixty-seven yrs|years]", 67),
        ("[a hundred and two|years]", 102),
        ("[One hundred years old|years]", 100),
        ("[one hundred and four|years]", 104),
        ("[hundred|years]", 100),
        ("[room two hundred and twenty-one|Room]", 221),
        ("[room three hundred|Room]", 300),
        ("[room one thousand and two|Room]", None),
        ("[room 12345|Room]", None),
        ("[71yo|years]", 71),
        ("[6 months old|years]", None),
        ("[room 12b|Room]", "12B"),
        ("[bed fourteen|Bed]", 14),
        ("[his|Gender]", "male"),
        ("[Mrs. O'Neil|n_Lastname]", "O'Neil"),
    ],
)
def test_typed_values(marked, value):
    assert values(marked)[0]["value"] == value


def test_conflicts_are_flagged():
    assert [v["shown"] for v in values("[He|Gender] said [she|Gender]")] == [
        "male (CONFLICT)",
        "female (CONFLICT)",
    ]
    assert all(v["conflict"] for v in values("Has [pain|Observation]. Denies [pain|Observation]."))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("She is not [allergic to penicillin|Allergy].", [True]),
        ("She isn't allergic to [penicillin|Allergy] or [codeine|Allergy].", [True, True]),
        ("Denies [pain|Observation], [nausea|Observation] and [cough|Observation].", [True] * 3),
        ("No [pain|Observation], [nausea|Observation] or [cough|Observation].", [True] * 3),
        ("No history of [diabetes|History] but has [asthma|History].", [True, False]),
        ("No [pain|Observation], [obs stable|t_Status].", [True, False]),
        ("Nil [pain|Observation] and is [walking|Living].", [True, False]),
        ("No visitors. [Walking|Living].", [False]),
        ("[Nil pain|Observation] today.", [False]),
        ("[Pneumonia|Diagnosis] was ruled out.", [True]),
        ("[Warfarin|Medicine] [5 mg|Dosage] not given.", [True, True]),
        ("Do not give [penicillin|Allergy], she came out in a rash.", [False]),
        ("Do not remove the [drain|Contraption].", [False]),
        ("No change in her [cough|Observation].", [False]),
        ("Not eating, [she|Gender] has a [drain|Contraption].", [False, False]),
    ],
)
def test_negation(marked, expected):
    assert [value["negated"] for value in values(marked)] == expected


ORDERS = """
    Do not stop [+].
    Don't ever cease her [+].
    [+] must not be stopped.
    [+] was not withheld.
    There is no need to stop [+].
    She refused to stop [+].
    Don't forget to give [+].
    Never miss a dose of [+].
    No pain on [+].
    No nausea since the [+].
    Denies pain with [+].
    No pain, [+] given.
    Nil pain and is on [+].
    No change to her [+].
    She stopped vomiting after [?].
    [?] is not helping.
    Not eating, on [+] and [+].
    No allergies. [+] continues.
    Stopped [-] and started [+].
    Do not give [-], give [+].
    [-] ceased, [+] commenced.
    [+] given, [-] withheld.
    Give [+] instead of [?].
    Do not give [-].
    Do not give [-] as she is allergic.
    Do not give [-] or [-].
    Do not give her any more [-] and [-].
    Please never administer IV [-] to this patient.
    Do not under any circumstances give [?].
    She must not be given [-].
    [-] must not be given.
    [-] is not to be given.
    [-] is contraindicated.
    Not for [-].
    Avoid [-].
    Hold [-] until the review.
    [-] is on hold.
    She is no longer on [-].
    No [-] given.
    No [-], [-] or [-].
    [-] and [-] were stopped.
    She refused her [-].
    Has not needed [-] overnight.
    Hold [?] if the pulse is under 50.
    [?] may be stopped.
    She can't sleep without [?].
    She is allergic to [?].
    Do not crush [?].
    [?] stopped the pain.
    No [-], [?] daily.
    [-] remains on hold.
    [?] was reversed this morning.
    We dropped the [?].
    [?] DC.
    She was switched from [?] to [?].
    She used to take [?].
    She was on [?] last year.
    Her brother takes [?].
    Give [?] unless she is drowsy.
    She was charted for [?] but refused.
    She is on [?], which has been withheld.
    She is on [?]. Warfarin is on hold tonight.
    She is on [?]. We have stopped it.
    She is on [?]. Ceased today.
    She is on [?]. All her medications are withheld.
    She is on [+]. It is due tonight.
    She is on [+]. This morning she did not eat.
    She takes [+] twice daily with meals.
    She was treated with [+] with no side effects.
    Her pain stopped with [?].
"""


@pytest.mark.parametrize("order", ORDERS.strip().split("\n    "))
def test_a_medicine_is_stated_denied_or_to_be_checked(order):
    names = iter(("warfarin", "aspirin", "heparin"))
    found = values(re.sub(r"\[.\]", lambda _: f"[{next(names)}|Medicine]", order))
    marks = ["?" if v["check"] else "-" if v["negated"] else "+" for v in found]
    assert marks == re.findall(r"\[(.)\]", order)


def test_a_word_that_was_taken_for_a_dose_still_denies_or_hedges():
    assert values("Hold [warfarin|Medicine] [if she|Dosage] bleeds.")[0]["check"]
    assert values("[Do not|Dosage] give [warfarin|Medicine].")[1]["negated"]
    assert values("Do not [stop warfarin|ExpectedOutcome].")[0]["check"]
    assert values("[Do not give penicillin|ExpectedOutcome].")[0]["check"]


def test_a_denied_dose_leaves_its_medicine():
    found = values("[Warfarin|Medicine] [5 mg|Dosage], not [10 mg|Dosage].")
    assert [value["negated"] for value in found] == [False, False, True]


@pytest.mark.parametrize(
    ("marked", "mark"),
    [
        ("No problems with her [IV line|Contraption].", "+"),
        ("She has had no relief from her [chest pain|Observation].", "+"),
        ("She is non compliant with her [diabetes|Condition].", "?"),
        ("Her [chest pain|Diagnosis] stopped with morphine.", "?"),
        ("Her wife has [asthma|Observation].", "?"),
        ("[Diabetes|Condition] runs in the family.", "?"),
        ("Came in with [pneumonia|Diagnosis]. Pneumonia is now unlikely.", "?"),
        ("Came in with [pneumonia|Diagnosis]. It has been ruled out.", "?"),
        ("Her [asthma|Condition] is well controlled.", "+"),
        ("[No known allergies|Allergy].", "+"),
        ("Her son [Tom|Initials] rang.", "?"),
    ],
)
def test_a_finding_is_stated_denied_or_to_be_checked(marked, mark):
    (value,) = values(marked)
    assert ("?" if value["check"] else "-" if value["negated"] else "+") == mark


EVIDENCE = "On [warfarin|Medicine] [5 mg|Dosage]. [Walking|Living] with Dr. Li. Warfarin was withheld. It is toxic. [She|Gender] slept. [Eating|Diet], but give no milk."


def test_a_value_has_its_sentences_and_the_rest_are_unplaced():
    one = result(EVIDENCE)
    for value in values(EVIDENCE)[:2]:
        said = [one["text"][each["start"] : each["end"]] for each in value["sentences"]]
        assert said == ["On warfarin 5 mg.", "Warfarin was withheld.", "It is toxic."]
        assert value["check"]
    assert [each["text"] for each in one["unplaced"]] == ["She slept.", "Eating, but give no milk."]


@pytest.mark.parametrize("format", ["jsonl", "records", "csv", "wide-csv", "fhir", "html"])
def test_every_output_has_the_sentences_and_the_unplaced(format):
    text = written_as(format, EVIDENCE)
    assert text.count("Warfarin was withheld.") >= 1 + (format == "html") and "She slept." in text


@pytest.mark.parametrize(
    ("label", "typed"),
    [
        ("Bed", "12 B"),
        ("n_Lastname", "van der Berg"),
        ("years", "about 80"),
        ("Gender", "non-binary"),
    ],
)
@pytest.mark.parametrize("format", ["csv", "wide-csv", "fhir", "html"])
def test_what_a_person_typed_stands_as_typed(label, typed, format):
    one = result(f"[Xq 9|{label}], [up|Living]")
    one["spans"][0]["edits"] = {"wording": typed}
    text = HANDOVER.formats[format].entry(one | filled(one["spans"], one["text"]))
    assert typed in text and (format == "html" or "Xq" not in text)


def test_each_fhir_response_has_its_own_identifier():
    first, second = (json.loads(written_as("fhir"))["identifier"] for _ in range(2))
    assert first != second


@pytest.mark.parametrize(
    ("goes_on", "count"),
    [
        ("Next is Ian Roe, who has gout.", 2),
        ("Bed 9 has a new admission with gout.", 2),
        ("Moving on to Mrs Roe in room 2.", 2),
        ("Ian Roe, 40, with gout.", 2),
        ("We also have Mr Roe with gout.", 2),
        ("Our last patient has gout.", 2),
        ("Mrs Larkspur is 67 and independent.", 1),
        ("She will move to bed 9 tonight.", 1),
        ("Her son Ian Roe, 40 years old, came in to visit.", 1),
        ("Dr Ian Roe came in to see her.", 1),
        ("Bed four is by the window.", 1),
    ],
)
def test_another_patient_is_another_form(goes_on, count):
    text = f"{result(NOTE)['text']} {goes_on}"
    assert len(list(HANDOVER.layouts["auto"](lines_of([text], "f")))) == count


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[1 g|Dosage] [A|Medicine] [2 g|Dosage] [B|Medicine]", ["A", "B"]),
        ("[A|Medicine] [1 g|Dosage] [B|Medicine] [2 g|Dosage]", ["A", "B"]),
        ("[A|Medicine] [1 g|Dosage] [B|Medicine]", [None]),
        ("[A|Medicine] and [B|Medicine] [1 g|Dosage] and [2 g|Dosage]", [None, None]),
        ("[A|Medicine] and Endone [5 mg|Dosage]", [None]),
        ("[A|Medicine], [5 mg|Dosage] Endone", [None]),
        ("[A|Medicine] then [5 mg|Dosage] of Endone", [None]),
        ("[A|Medicine], [5 mg|Dosage] daily", ["A"]),
        ("[A|Medicine] was [increased|n_Status] to [5 mg|Dosage]", ["A", "A"]),
        ("[A|Medicine] continues and Endone [ceased|n_Status]", [None]),
        (
            "[A|Medicine] [1 g|Dosage] [given|n_Status] and [B|Medicine] [2 g|Dosage]",
            ["A", "A", "B"],
        ),
        ("[1 g|Dosage] of [A|Medicine] and [2 g|Dosage] of [B|Medicine]", ["A", "B"]),
        ("[A|Medicine] and [B|Medicine] [given|n_Status]", [None]),
        ("On [A|Medicine]. Gave [2 g|Dosage].", [None]),
    ],
)
def test_doses_are_paired_where_that_is_clear(marked, expected):
    assert [v.get("medicine") for v in values(marked) if "Medicine" not in v["label"]] == expected


def test_doubtful_values_go_to_review():
    assert [value["text"] for value in result(NOTE)["review"]] == ["=2+2 <b>"]
    assert (
        result(NOTE, 0)["review"] == [] and len(result(NOTE, 1)["review"]) == len(values(NOTE)) + 1
    )


def test_two_patients_get_a_warning_and_can_be_divided():
    first, second = (
        result(NOTE)["text"] + " That was bed 4.\n",
        "Ian Roe. He is 40 years old, in bed 9. Obs stable.",
    )
    assert "warning" not in result(NOTE + " That was bed 4.")
    assert "more than one patient" in result(f"{NOTE} {second}")["warning"]
    found = HANDOVER.layouts["patients"](lines_of([first + second], "f"))
    assert [(passage.line, passage.text) for passage in found] == [(1, first), (2, second)]


def written_as(format, marked=NOTE):
    file = io.StringIO(newline="")
    Parser(SimpleNamespace(task_name=HANDOVER.name)).write([result(marked)], file, format)
    return file.getvalue()


@pytest.mark.parametrize("format", ["jsonl", "json", "records", "csv", "wide-csv", "fhir", "html"])
def test_every_output_has_the_negation_the_doubt_and_the_caution(format):
    text = written_as(format)
    assert ("True" if format == "csv" else "NEGATED: allergic to penicillin") in text
    assert "=2+2" in text and "clinician must review" in text


def test_the_wide_table_and_the_page_have_every_field():
    (row,) = csv.DictReader(io.StringIO(written_as("wide-csv")))
    assert (row["Patient introduction: Age in years"], row["Medication: Dosage"]) == (
        "67",
        "5 mg (for warfarin)",
    )
    assert row["My shift: Status"] == "" and len(row) == len(LABELS) + 6
    page = written_as("html")
    assert page.count('<th scope="row">') == len(LABELS) - 1 and "<b>" not in page


def test_json_is_one_document(tmp_path):
    Parser(SimpleNamespace(task_name=HANDOVER.name)).write(
        [result(NOTE)] * 2, tmp_path / "forms.json"
    )
    assert len(json.loads((tmp_path / "forms.json").read_text("utf-8"))) == 2


@pytest.mark.parametrize("marked", [NOTE, "Quiet night.", "[He|Gender], [she|Gender], [old|years]"])
def test_fhir_is_valid_and_answers_its_questionnaire(marked):
    resources = pytest.importorskip("fhir.resources.R4B")
    form, answers = fhir.questionnaire(), json.loads(written_as("fhir", marked))
    for resource in (form, answers):
        resources.get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    assert (answers["status"], answers["questionnaire"]) == ("in-progress", form["url"])

    def leaves(parent):
        return [leaf for item in parent.get("item", ()) for leaf in leaves(item) or [item]]

    questions = {item["linkId"]: item for item in leaves(form)}
    kinds = {"string": "valueString", "integer": "valueInteger", "choice": "valueCoding"}
    for item in leaves(answers):
        question = questions[item["linkId"]]
        assert all(list(answer) == [kinds[question["type"]]] for answer in item["answer"])
        assert len(item["answer"]) == 1 or question["repeats"]


def test_the_csv_marks_negation_conflict_and_review():
    marked = "Has [pain|Observation]. No [pain|Observation]. Hold [x|Medicine] if low. [a|Diet|0.1]"
    rows = list(csv.DictReader(io.StringIO(written_as("csv", marked))))
    marks = [[m for m in ("negated", "conflict", "check", "review") if row[m]] for row in rows]
    assert marks == [["conflict", "check"], ["negated", "conflict"], ["check"], ["review"]]
    assert rows[1]["shown"] == "NEGATED: pain (CONFLICT)"
