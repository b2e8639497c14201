"""The error for bad input, and the limits past which input is refused."""

MAX_LINE_BYTES = 1_000_000
MAX_TOKENS = 20_000  # in one sequence
MAX_PAGES = 2_000  # of a PDF
MAX_UNPACKED_BYTES = 100_000_000  # of a Word file
MAX_DOCUMENT_LINES = 200_000  # of a paper whose references must be found
MAX_DEPTH = 16  # of nested fields


class InputError(ValueError):
    """Something wrong with a user's file or request. `where` is a file, with its line if known."""

    def __init__(self, cause: str, where: str = "") -> None:
        super().__init__(cause, where)
        self.cause, self.where = cause, where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause
