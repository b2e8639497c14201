"""What one server accepts. docs/serving/service.md states these."""

BODY_BYTES, FILE_BYTES = 4_000_000, 32_000_000
ITEMS = 5_000
ALTERNATIVES, ALL_ALTERNATIVES = 20, 500  # `nbest` and `samples`: of an item, and of a request
REQUESTS, HELD_BYTES = 64, 128_000_000  # in hand at once, in each worker
UPLOAD_SECONDS, FILE_SECONDS, FILE_MEMORY = 60, 60, 3_000_000_000
SCAN_SECONDS = 900  # for a file that may need OCR
PAGES, PAGE_SECONDS, WORK_BYTES = 8, 600, 100_000_000  # open pages whose work is remembered
FILES_AT_ONCE, THREADS = 6, 6


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def check_count(items: int) -> None:
    if items > ITEMS:
        raise Refusal(413, f"there are more than {ITEMS:,} items; send fewer at a time")
