"""The error for bad input, and the limits past which input is refused."""

MAX_LINE_BYTES = 1_000_000
MAX_TOKENS = 20_000  # in one sequence
MAX_DEPTH = 16  # of nested fields


class InputError(ValueError):
    """Something wrong with a user's file or request. `where` is a file, with its line if known."""

    def __init__(self, cause: str, where: str = "") -> None:
        super().__init__(cause, where)
        self.cause, self.where = cause, where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause
