"""A user's file as lines or rows: text, a table, a PDF or a Word file."""
