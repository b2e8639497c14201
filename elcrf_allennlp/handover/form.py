"""The NICTA handover form (Suominen et al., 2015). A label is `Section_Field`."""

from collections.abc import Mapping
from typing import Any

OUTSIDE = "NA"
MARKS = ("negated", "check", "conflict")
# The ends of the labels whose sentences are always shown: medicines, allergies and conditions.
_WITH_EVIDENCE = ("_Medicine", "_Dosage", "_Allergy", "/Diagnosis", "Condition", "/ProblemHistory")

REVIEW, SENTENCES, UNPLACED = "For review", "What the note says", "Not on the form"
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
    return (
        f"{TITLES[label.partition('_')[0]]}: {TITLES[label]}"
        if label in TITLES and "_" in label
        else label
    )


def values_of(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [one for fields in result["record"].values() for some in fields.values() for one in some]


def quoted(sentences: list[dict[str, Any]]) -> str:
    return " ".join(f"“{' '.join(sentence['text'].split())}”" for sentence in sentences)


def evidence(value: Mapping[str, Any]) -> str:
    """The sentences that every output shows with a value."""
    is_shown = value["label"].endswith(_WITH_EVIDENCE) or value["negated"] or value["check"]
    return quoted(value.get("sentences", [])) if is_shown else ""


def quotations(result: Mapping[str, Any]) -> list[str]:
    """Each value that has evidence, followed by it."""
    said = ((value["shown"], evidence(value)) for value in (*values_of(result), *result["review"]))
    return [f"{shown}: {sentences}" for shown, sentences in said if sentences]
