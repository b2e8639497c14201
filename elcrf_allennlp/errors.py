"""The error for bad input, and the limits past which input is refused."""

MAX_LINE_BYTES = 1_000_000
MAX_TOKENS = 20_000  # in one sequence
MAX_PAGES = 2_000  # of a PDF
MAX_WHOLE_FILE = 200_000_000  # characters of a library, or of a labelling tool's export
MAX_WORD_BYTES, MAX_WORD_TAGS = 50_000_000, 2_000_000  # of the XML that holds its text
MAX_DOCUMENT_LINES = 200_000  # of a PDF or a Word file
MAX_DEPTH = 16  # of nested fields
TOO_MANY_LINES = f"a document may have {MAX_DOCUMENT_LINES:,} lines; split it, or save it as text"


class InputError(ValueError):
    """Something wrong with a user's file or request. `where` is a file, with its line if known."""

    def __init__(self, cause: str, where: str = "") -> None:
        super().__init__(cause, where)
        self.cause, self.where = cause, where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause
