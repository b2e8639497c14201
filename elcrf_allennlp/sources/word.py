"""A Word file's paragraphs as lines, with those of its tables and bibliography fields."""

import io
import zipfile

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_UNPACKED_BYTES, InputError

# Not what has been deleted, or the copy of a text box that is kept for old versions of Word.
_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name()='Fallback'])]"
_RUNS = "(./w:r | ./*[not(self::w:del or self::w:moveFrom or self::w:r)]//w:r)"


def word_lines(source: str | bytes, name: str) -> list[Line]:
    import docx

    file = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        with zipfile.ZipFile(file) as package:
            size = sum(member.file_size for member in package.infolist())
        if size <= MAX_UNPACKED_BYTES:
            paragraphs = docx.Document(file).element.body.xpath(_PARAGRAPHS)
            texts = ["".join(run.text for run in one.xpath(_RUNS)) for one in paragraphs]
    except Exception as error:  # of the zip, the XML or the package, with no class in common
        raise InputError(
            "this is no Word file that can be read; it may be damaged", name
        ) from error
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes", name)
    parts = (part for text in texts for part in text.split("\n"))
    return [Line(name, number, text) for number, text in enumerate(parts, 1)]
