"""The NICTA handover form (Suominen et al., 2015). A label is `Section_Field`."""

OUTSIDE = "NA"

FORM = {
    section: fields.split()
    for section, fields in {
        "PatientIntroduction": """
            Title GivenNames/Initials Lastname Ageinyears Gender CurrentRoom CurrentBed
            UnderDr_GivenNames/Initials UnderDr_Lastname AdmissionReason/Diagnosis Allergy
            ChronicCondition Disease/ProblemHistory CarePlan""",
        "MyShift": """
            Status Contraption Input/Diet Output/Diuresis/BowelMovement Wounds/Skin
            ActivitiesOfDailyLiving RiskManagement OtherObservation""",
        "Appointment/Procedure": """
            Status Description ClinicianTitle ClinicianGivenNames/Initials ClinicianLastname
            Hospital Day Time City Ward""",
        "Medication": "Medicine Dosage Status",
        "Future": """
            Alert/Warning/AbnormalResult Goal/TaskToBeCompleted/ExpectedOutcome
            Discharge/TransferPlan""",
    }.items()
}

LABELS = [OUTSIDE, *(f"{section}_{field}" for section, fields in FORM.items() for field in fields)]
