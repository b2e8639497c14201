"""The handover form: typed values, negation, medicines, and where one patient's note ends."""
