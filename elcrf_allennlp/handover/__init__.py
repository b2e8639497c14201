"""The application that fills the nursing handover form from a note."""
