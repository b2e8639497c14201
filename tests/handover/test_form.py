import csv
import io
import json
import re
from types import SimpleNamespace

import pytest

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import MAX_TOKENS, InputError
from elcrf_allennlp.handover import fhir, patients
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import LABELS, MARKS, values_of
from elcrf_allennlp.handover.task import Handover
from elcrf_allennlp.parser import Parser

NOTE = (
    "[Odette|Initials] [Larkspur|n_Lastname], [67 years old|years], [bed four|Bed], under [Dr mensah|Dr_Lastname]. "
    "[She|Gender] is not [allergic to penicillin|Allergy]. [She|Gender] has [warfarin|Medicine] [5 mg|Dosage] "
    "and [=2+2 <b>|Contraption|0.01]."
)


def result(marked, threshold=None):
    """`[text|the end of a label]`, with a confidence after that if it is not 0.9."""
    text, spans = "", []
    for plain, inner in re.findall(r"([^\[]+)|\[([^]]*)\]", marked):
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
        ("[bed1|Bed]", 1),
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
    assert not any(v["conflict"] for v in values("[B7|Bed], that was [bed seven|Bed]"))


def said(value):
    return [sentence["text"] for sentence in value["sentences"]]


@pytest.mark.parametrize(
    ("marked", "cues"),
    [
        ("Denies smoking, [allergic to penicillin|Allergy].", ["Denies"]),
        ("She is [allergic to penicillin|Allergy]. Obs stable.", []),
        ("She is allergic to [penicillin|Medicine].", ["allergic"]),
        ("Given [paracetamol|Medicine], morphine refused.", ["refused"]),
        ("She was given [morphine for pain|Medicine]. Up. No pain now.", []),
        ("She isn’t on [warfarin|Medicine].", ["isn’t"]),
        ("At home she used\nto take [warfarin|Medicine].", ["used\nto"]),
        ("[Warfarin|Medicine] W/H", ["W/H"]),
        ("On [digoxin|Medicine]. HR 48 so dose withheld.", ["withheld"]),
        ("On [regular digoxin|Medicine]. Slept. Ate. DIGOXIN ceased.", ["ceased"]),
        ("On [digoxin|Medicine]. Slept. All her meds are on hold.", ["hold"]),
        ("Has an [IV line|Contraption]. Slept. The line was removed.", ["removed"]),
        ("Has a [drain|Contraption]. No pain.", []),
        ("? [pneumonia|Diagnosis]", ["?"]),
        ("[MRSA|AbnormalResult] -ve", ["-ve"]),
        ("Notably, [another|Observation] nod.", []),
        ("Her son [Tom|Initials] rang.", ["son"]),
        ("[Gout|Gender] was ruled out.", ["ruled"]),
        ("[81|years], with query sepsis.", []),
        ("[Heparin|Medicine] ✗", ["✗"]),
        ("☐ [Diabetes|Condition]", ["☐"]),
        ("[Bisoprolol|Medicine] halved.", ["halved"]),
        ("On [cefazolin|Medicine]. Slept. Ate. A rash, so that was stopped.", ["stopped"]),
        ("Fluids were stopped. On [cefazolin|Medicine].", []),
        ("On [cefazolin|Medicine]. Slept.\nWithheld:\nMetformin", []),
    ],
)
def test_a_cue_gives_check_and_never_negated(marked, cues):
    one = result(marked)
    (value,) = values_of(one)
    assert [one["text"][cue["start"] : cue["end"]] for cue in value["cues"]] == cues
    assert (value["check"], value["negated"]) == (bool(cues), False)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("lines", "headings"),
    [
        ("Withheld this morning:/Metformin 500 mg/@", ["Withheld this morning:"]),
        ("withheld:/metformin/@", ["withheld:"]),
        ("WITHHELD/Metformin/@", ["WITHHELD"]),
        ("Stopped by the team/- Metformin/- @", ["Stopped by the team"]),
        ("The following were held./Metformin/@", ["The following were held."]),
        ("Held: metformin/@", ["Held:"]),
        ("Held://1. Metformin//2. @", ["Held:"]),
        ("Held://Metformin//@", ["Held:"]),
        ("Held:/Metformin//@", []),
        ("Held:/Metformin/Given:/@", ["Given:"]),
        ("Held/Metformin/Given/@", ["Given"]),
        ("Held:/Morning:/Metformin/Evening:/@", ["Held:", "Evening:"]),
        ("Held:/- Metformin/Sugars low/- @", ["Held:", "Sugars low"]),
        ("Held:/Metformin (last given: Monday)/@", ["Held:", "Metformin (last given:"]),
        ("Given:/@/Held:/Metformin", ["Given:"]),
        ("Allergy: sulfa. On @.", []),
        ("No pain/@", []),
    ],
)
def test_a_value_stands_under_its_heading(lines, headings, ending):
    (value,) = values(lines.replace("/", ending).replace("@", "[Ramipril|Medicine]"))
    assert said(value)[:-1] == headings and "Ramipril" in said(value)[-1]
    assert value["check"] == (headings not in ([], ["Given"], ["Given:"]))


@pytest.mark.parametrize("start", ["She is not to go home on", "The night team have stopped"])
def test_a_wrapped_sentence_is_whole(start):
    (value,) = values(f"{start}\n[Warfarin|Medicine] today.")
    assert said(value) == [f"{start}\nWarfarin today."] and value["check"]


def test_values_that_the_labels_run_together_are_parted():
    one = result("[82F|years]\nAllergies:\n[Penicillin\nLatex|Allergy]")
    assert [value["shown"] for value in values_of(one)] == ["82", "female", "Penicillin", "Latex"]
    assert [span["text"] for span in one["spans"]] == ["82", "F", "Penicillin", "Latex"]


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ("Give .[5 mg|Dosage].", [".5 mg"]),
        ("Give 0.[5 mg|Dosage]/kg, then rest.", ["0.5 mg/kg"]),
        ("Give 5-[10 mg q|Dosage].i.d.", ["5-10 mg q.i.d"]),
        ("Give .[25|Dosage|0.1]-.[5 mg|Dosage]", [".25-.5 mg"]),
        ("Give [1 g q|Dosage].[i|Living|0.3].[d|Diet|0.95].", ["1 g q.i.d"]),
        ("Give 1,[000 mg|Dosage]", ["1,000 mg"]),
        ("Sats < [90|Observation], balance -[500|Diet]", ["< 90", "-500"]),
        ("-[ve troponin|Observation]", ["-ve troponin (CHECK)"]),
        ("Is non-[weight-bearing|Living]", ["non-weight-bearing (CHECK)"]),
        ("-[aspirin|Medicine]/[codeine|Medicine],senna", ["aspirin", "codeine"]),
        ("Slept.[5 mg|Dosage].Then up.", ["5 mg"]),
    ],
)
def test_a_value_has_the_whole_of_a_number_or_word(marked, shown):
    one = result(marked)
    assert [value["shown"] for value in values(marked)] == shown
    assert all(span["text"] == one["text"][span["start"] : span["end"]] for span in one["spans"])


def test_a_stray_letter_does_not_take_a_dose_into_its_field():
    (value,) = values("[1 g q|Dosage|0.5].[d|Diet|0.95]")
    assert value["label"] == "Medication_Dosage"


def test_a_persons_mark_is_not_widened():
    span = {"label": "Medication_Medicine", "start": 0, "end": 7, "confidence": 1.0}
    spans = [span | {"corrected": True}]
    assert [value["text"] for value in values_of(filled(spans, "aspirin/codeine"))] == ["aspirin"]


def edited(marked, *edits, added=()):
    one = result(marked)
    spans = [{key: span[key] for key in span if key not in MARKS} for span in one["spans"]]
    for span, own in zip(spans, edits, strict=False):
        span["edits"] = own
    return one | {"spans": spans} | filled(spans, one["text"], added=added)


def test_a_person_settles_a_medicine_and_its_dose_for_the_sentences_that_they_saw():
    def shown(text, negated):
        one = edited(text, {"negated": negated, "seen": ["Hold X 5 mg if low."]})
        return [value["shown"] for value in values_of(one)]

    order = "Hold [X|Medicine] [5 mg|Dosage] if low."
    assert shown(order, False) == ["X", "5 mg (for X)"]
    assert shown(order, True) == ["NEGATED: X", "NEGATED: 5 mg (for X)"]
    assert shown(f"{order} It was ceased.", False) == ["X (CHECK)", "5 mg (for X) (CHECK)"]


EVIDENCE = "On [warfarin|Medicine] [5 mg|Dosage]. [Walking|Living] with Dr. Li. Warfarin was withheld. It is toxic. [She|Gender] slept. [Eating|Diet], but give no milk."


def test_a_value_has_its_sentences_and_the_rest_are_unplaced():
    one = result(EVIDENCE)
    for value in values(EVIDENCE)[:2]:
        assert said(value) == [
            "On warfarin 5 mg.",
            "Walking with Dr. Li.",
            "Warfarin was withheld.",
            "It is toxic.",
        ]
        assert value["check"]
    assert [each["text"] for each in one["unplaced"]] == ["She slept."]
    again = result("Under [Dr Li|Dr_Lastname]. [Dr Li|Dr_Lastname] knows of the potassium.")
    assert [each["text"] for each in again["unplaced"]] == ["Dr Li knows of the potassium."]


@pytest.mark.parametrize("format", ["jsonl", "records", "csv", "wide-csv", "fhir", "html"])
def test_every_output_has_the_sentences_and_the_unplaced(format):
    text = written_as(
        format, f"[Ann|Initials] is here.\nFrom home:\n[Aspirin|Medicine]\n\n{EVIDENCE}"
    )
    text = text.partition('<table class="form">')[2] or text  # the form itself, and not the note
    held = "Warfarin was <mark>withheld</mark>." if format == "html" else "Warfarin was withheld."
    assert all(words in text for words in ("Ann is here.", "From home:", held, "She slept."))
    assert "stated" not in text.lower() and "NEGATED" not in text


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
    text = Handover.formats[format].entry(one | filled(one["spans"], one["text"]))
    assert typed in text and (format == "html" or text.count("Xq") == text.count("“Xq"))


def test_each_fhir_response_has_its_own_identifier():
    first, second = (json.loads(written_as("fhir"))["identifier"] for _ in range(2))
    assert first != second


def fhir_answers(one, field):
    items = [item for part in fhir.response(one).get("item", ()) for item in part.get("item", ())]
    return [answer for item in items if item["linkId"].endswith(field) for answer in item["answer"]]


@pytest.mark.parametrize(
    ("field", "typed", "answer"),
    [
        *(("Gender", typed, "female") for typed in ("Female", "F", "f.", " woman ")),
        *(("Ageinyears", typed, 82) for typed in ("82 years", "82", "82yo", "eighty-two", "82F")),
        *(("Ageinyears", typed, None) for typed in ("about 80", "6 months", "80-85", "999")),
        ("Gender", "not female", None),
    ],
)
def test_what_is_typed_answers_its_fhir_question(field, typed, answer):
    edits = {"wording": typed}
    added = [{"label": f"PatientIntroduction_{field}", "edits": edits}]
    for one in (edited(f"Her son, [Xq|{field}].", edits), edited("Quiet.", added=added)):
        found = [
            a.get("valueInteger") or a["valueCoding"]["code"] for a in fhir_answers(one, field)
        ]
        assert found == [answer] * bool(answer) and typed.strip() in json.dumps(fhir.response(one))


def test_fhir_has_one_age_at_most_and_no_empty_string():
    ages, settled = "[67|years] or [68|years], [up|Living]", {"conflict": False}
    one = edited(ages, settled, settled, {"wording": " "})
    assert fhir_answers(one, "years") == [] and fhir_answers(one, "Living") == [
        {"valueString": "up"}
    ]
    added = [{"label": "PatientIntroduction_Ageinyears", "edits": {"wording": "67 years"}}]
    assert fhir_answers(edited("[67|years]", added=added), "years") == [{"valueInteger": 67}]


@pytest.mark.parametrize("format", ["records", "csv", "wide-csv", "fhir", "html"])
def test_every_output_has_a_value_that_was_typed_in(format):
    added = [
        {"label": "PatientIntroduction_Allergy", "edits": {"wording": "kiwi", "negated": True}}
    ]
    assert "NEGATED: kiwi" in Handover.formats[format].entry(edited("Quiet.", added=added))


FIRST = (
    "[Ann|Initials] [Lee|n_Lastname], [67|years], [bed 4|Bed], with [gout|Diagnosis]. [Up|Living]. "
)
ROE = "[Ian|Initials] [Roe|n_Lastname]"


@pytest.mark.parametrize(
    ("goes_on", "outcome"),
    [
        (f"^Then {ROE}, [40|years].", "cut"),
        (f"^In [bed 9|Bed] we have {ROE}.", "cut"),
        (f"^[Bed 9|Bed]. {ROE}.", "cut"),
        (f"^This is [bed 9|Bed]. {ROE}, [40|years].", "cut"),
        (f"That was [bed 4|Bed]. ^{ROE}, [bed 9|Bed].", "cut"),
        (f"That was [bed 4|Bed]. ^Now for {ROE}, [40|years].", "cut"),
        (f"^Next is {ROE}, with [asthma|Diagnosis].", "cut"),
        (f"^Next patient is {ROE}.", "cut"),
        ("^[Ian|Initials] [Lee|n_Lastname], [70|years].", "cut"),
        (f"[eats|Diet] then ^{ROE} [40|years]", "cut"),
        (f"{ROE} came in.", "warning"),
        (f"Her son {ROE}, [40|years], rang.", "warning"),
        ("Moved to [bed 9|Bed].", "warning"),
        ("The next patient has gout.", "warning"),
        ("Mrs [Lee|n_Lastname] is [67|years], in [B4|Bed].", ""),
        ("[Heart Rate is 88|Observation].", ""),
    ],
)
def test_another_patient_is_a_cut_and_a_lesser_sign_is_a_warning(goes_on, outcome):
    one = result(FIRST + goes_on.replace("^", ""))
    cuts = [result(FIRST + goes_on)["text"].index("^")] if outcome == "cut" else []
    assert patients.starts(one["spans"], one["text"]) == cuts
    assert ("more than one patient" in one.get("warning", "")) == bool(outcome)


@pytest.mark.parametrize(
    ("other", "cue"), [("[He|Gender]", "He"), ("The man in [bed 9|Bed]", "bed 9"), (ROE, "Roe")]
)
def test_a_value_beside_a_second_person_is_checked(other, cue):
    marked = f"{FIRST}[She|Gender] has a [drain|Contraption]. {other} takes [insulin|Medicine]."
    cues = {one["text"]: [cue["text"] for cue in one["cues"]] for one in values(marked)}
    assert (cues["insulin"], cues["drain"], cues["gout"]) == ([cue], [], [])


def divided(marked):
    whole = result(marked)

    def tag(part):
        at = whole["text"].index(part.text)
        own = [one for one in whole["spans"] if at <= one["start"] < at + len(part.text)]
        spans = [one | {"start": one["start"] - at, "end": one["end"] - at} for one in own]
        return {"text": part.text, "spans": spans} | filled(spans, part.text)

    passage = Passage("ward.txt", 1, whole["text"])
    return [form for _, form in patients.by_patient(passage, whole, tag)]


@pytest.mark.parametrize(
    ("marked", "opens", "quoted"),
    [
        (f"{FIRST}{ROE}, [40|years], under Dr Lee.", "Ian", None),
        (f"{FIRST}\nAllergic to [latex|Allergy]: {ROE}, [40|years].", "Allergic", None),
        (f"{FIRST}On [senna|Medicine] is {ROE}, [40|years].", "Ian", "“On senna is”"),
        (f"{FIRST}{ROE}, [40|years]. Ann needs bloods.", "Ian", "“Ann needs bloods.”"),
        (f"Dr [Oko|n_Lastname] saw [it|Diagnosis]. {ROE}, [40|years].", "Ian", "“Dr Oko saw it.”"),
    ],
)
def test_both_forms_quote_what_may_be_on_the_wrong_one(marked, opens, quoted):
    forms = divided(marked)
    assert len(forms) == 2 and forms[1]["text"].startswith(opens)
    assert all(quoted in form["warning"] if quoted else "warning" not in form for form in forms)
    assert all(form.get("division") == form.get("warning") for form in forms)


def test_a_file_that_is_too_long_for_the_model_is_divided_with_its_lines():
    def tag(passage):
        if len(passage.text) > MAX_TOKENS:
            return InputError("too long")
        found = re.finditer(r"(?P<CurrentBed>B\d+)|(?P<Lastname>N\d+)", passage.text)
        spans = [
            {
                "label": f"PatientIntroduction_{m.lastgroup}",
                "text": m[0],
                "start": m.start(),
                "end": m.end(),
            }
            for m in found
        ]
        return {"text": passage.text, "spans": spans}

    notes = [f"B{n} N{n}\r\n{'Slept well. ' * 100}\r\n" for n in range(50)]
    whole = Passage("f", 1, "".join(notes))
    parts = [(part.line, one["text"]) for part, one in patients.by_patient(whole, tag(whole), tag)]
    assert parts == [(1 + 2 * n, note) for n, note in enumerate(notes)]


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
            ["A", None, "B"],
        ),
        ("[1 g|Dosage] of [A|Medicine] and [2 g|Dosage] of [B|Medicine]", ["A", "B"]),
        ("[A|Medicine] and [B|Medicine] [given|n_Status]", [None]),
        ("[A|Medicine] given Endone [refused|n_Status]", [None]),
        ("[A|Medicine] [1 g|Dosage] [given|n_Status]", ["A", "A"]),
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


def written_as(format, marked=NOTE):
    file = io.StringIO(newline="")
    Parser(SimpleNamespace(task_name=Handover.name)).write([result(marked)], file, format)
    return file.getvalue()


@pytest.mark.parametrize("format", ["jsonl", "json", "records", "csv", "wide-csv", "fhir", "html"])
def test_every_output_has_the_cue_the_doubt_and_the_caution(format):
    text = written_as(format)
    cue = {
        "html": "<mark>not</mark>",
        "csv": "[cues: not]",
        "wide-csv": "[cues: not]",
        "fhir": "[cues: not]",
    }
    assert (
        "allergic to penicillin (CHECK)" in text
        and cue.get(format, '"cues": [{"text": "not"') in text
    )
    assert "=2+2" in text and "clinician must review" in text


def test_the_wide_table_and_the_page_have_every_field():
    (row,) = csv.DictReader(io.StringIO(written_as("wide-csv")))
    assert (row["Patient introduction: Age in years"], row["Medication: Dosage"]) == (
        "67",
        "5 mg (for warfarin)",
    )
    assert row["My shift: Status"] == "" and len(row) == len(LABELS) + 6
    page = written_as("html")
    assert page.count('<th scope="row">') == len(LABELS) and "<b>" not in page  # one is for review


def test_json_is_one_document(tmp_path):
    Parser(SimpleNamespace(task_name=Handover.name)).write(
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


def test_the_csv_marks_negation_conflict_check_and_review():
    marked = "No [pain|Observation]. [He|Gender], [she|Gender]. Hold [x|Medicine]. [a|Diet|0.1]"
    table = Handover.formats["csv"]
    text = table.head() + table.entry(edited(marked, {"negated": True}))
    rows = list(csv.DictReader(io.StringIO(text)))
    marks = [[m for m in ("negated", "conflict", "check", "review") if row[m]] for row in rows[:5]]
    assert marks == [["negated"], ["conflict"], ["conflict"], ["check"], ["review"]]
    assert rows[0]["shown"] == "NEGATED: pain"
