"""The NICTA handover form (Suominen et al., 2015). A label is `Section_Field`."""

from elcrf_allennlp.handover.shapes import Form, Quotation, Value

OUTSIDE = "NA"
MARKS = ("negated", "check", "conflict")
_WHO = "PatientIntroduction_"
TITLE, GIVEN, LAST = f"{_WHO}Title", f"{_WHO}GivenNames/Initials", f"{_WHO}Lastname"
AGE, GENDER, ALLERGY = f"{_WHO}Ageinyears", f"{_WHO}Gender", f"{_WHO}Allergy"
BED, ROOM, REASON = f"{_WHO}CurrentBed", f"{_WHO}CurrentRoom", f"{_WHO}AdmissionReason/Diagnosis"
MEDICINE, DOSE, STATUS = (f"Medication_{field}" for field in ("Medicine", "Dosage", "Status"))
SINGLE = (LAST, AGE, GENDER, BED, ROOM, f"{_WHO}UnderDr_Lastname")  # a patient has one of each

REVIEW, SENTENCES, UNPLACED = "For review", "What the note says", "Not on the form"
TYPED_IN = "(typed in, and not from the note)"
CAUTION = "A model filled this form. A clinician must review it."

# Each section and field as its label spells it, and as the form words it.
_WORDING = {
    "PatientIntroduction: Patient introduction": """Title: Title
        GivenNames/Initials: Given names or initials
        Lastname: Last name
        Ageinyears: Age in years
        Gender: Gender
        CurrentRoom: Current room
        CurrentBed: Current bed
        UnderDr_GivenNames/Initials: Under Dr: given names or initials
        UnderDr_Lastname: Under Dr: last name
        AdmissionReason/Diagnosis: Admission reason or diagnosis
        Allergy: Allergy
        ChronicCondition: Chronic condition
        Disease/ProblemHistory: Disease or problem history
        CarePlan: Care plan""",
    "MyShift: My shift": """Status: Status
        Contraption: Contraption
        Input/Diet: Input or diet
        Output/Diuresis/BowelMovement: Output, diuresis or bowel movement
        Wounds/Skin: Wounds or skin
        ActivitiesOfDailyLiving: Activities of daily living
        RiskManagement: Risk management
        OtherObservation: Other observation""",
    "Appointment/Procedure: Appointments and procedures": """Status: Status
        Description: Description
        ClinicianTitle: Clinician: title
        ClinicianGivenNames/Initials: Clinician: given names or initials
        ClinicianLastname: Clinician: last name
        Hospital: Hospital
        Day: Day
        Time: Time
        City: City
        Ward: Ward""",
    "Medication: Medication": """Medicine: Medicine
        Dosage: Dosage
        Status: Status""",
    "Future: Future care": """Alert/Warning/AbnormalResult: Alert, warning or abnormal result
        Goal/TaskToBeCompleted/ExpectedOutcome: Goal, task to be completed or expected outcome
        Discharge/TransferPlan: Discharge or transfer plan""",
}
_ROWS = {
    tuple(section.split(": ")): [row.strip().split(": ", 1) for row in rows.splitlines()]
    for section, rows in _WORDING.items()
}
FORM = {section: [field for field, _ in rows] for (section, _), rows in _ROWS.items()}
TITLES = {key[0]: key[1] for key in _ROWS} | {
    f"{section}_{field}": title for (section, _), rows in _ROWS.items() for field, title in rows
}
LABELS = [OUTSIDE, *(f"{section}_{field}" for section, fields in FORM.items() for field in fields)]


def full_title(label: str) -> str:
    """With its section, since three fields are called "Status"."""
    section, _, field = label.partition("_")
    return f"{TITLES[section]}: {TITLES[label]}" if field and label in TITLES else label


def record_of(values: list[Value]) -> dict[str, dict[str, list[Value]]]:
    """By section and then by field. Every field of the form is there, if only empty."""
    record = {section: {field: list[Value]() for field in FORM[section]} for section in FORM}
    for value in values:
        section, _, field = value["label"].partition("_")
        record.setdefault(section, {}).setdefault(field or section, []).append(value)
    return record


def values_of(result: Form) -> list[Value]:
    return [one for fields in result["record"].values() for some in fields.values() for one in some]


def quoted(text: str) -> str:
    return f"“{' '.join(text.split())}”"


def all_quoted(sentences: list[Quotation]) -> str:
    return " ".join(quoted(sentence["text"]) for sentence in sentences)


def evidence(value: Value) -> str:
    """The note's words for a value. Plain text has no highlighter, so its cues follow."""
    cues = ", ".join(dict.fromkeys(cue["text"] for cue in value.get("cues", ())))
    said = all_quoted(value.get("sentences", [])) if value["mentions"] else TYPED_IN
    return f"{said} [cues: {cues}]" if cues else said


def answer(value: Value) -> str:
    """For a field's own cell, where a value in doubt never stands alone."""
    return f"{value['shown']}: {evidence(value)}" if value["check"] else value["shown"]


def with_its_field(value: Value) -> str:
    return f"{full_title(value['label'])}: {answer(value)}"


def quotations(result: Form) -> list[str]:
    """Every value, followed by its evidence. Those that have the same share it."""
    shown: dict[str, list[str]] = {}
    for value in (*values_of(result), *result["review"]):
        shown.setdefault(evidence(value), []).append(value["shown"])
    return [f"{', '.join(values)}: {said}" for said, values in shown.items()]
