"""A picture file's pages, in grey, and a page with its lines set level."""

import io
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np
from PIL import Image, ImageFilter, ImageOps, UnidentifiedImageError

from elcrf_allennlp.errors import MAX_PAGES, InputError

MOST_PIXELS = 50_000_000  # of a page; A4 at 600 dots an inch has 35 million
# Of Pillow's formats, those that scanners and cameras write. Some of the others run a program.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000", "AVIF", "PCX")
_HEIC = b"ftyphei"  # a phone's format that Pillow lacks
_TOO_LARGE = f"a page has over {MOST_PIXELS:,} pixels; shrink it"
_SUBFILE_TYPE, _THUMBNAIL = 254, 1  # a TIFF's tag, and its bit for a small copy of a page
_SKETCH, _DOTS = 1200, 40_000  # pixels along the copy in which skew is measured; those that count
_PAPER, _INK = 8, 20  # ink is darker than the mean within so many pixels, by so many greys
_SKEWS = np.arange(-150, 151) / 5  # degrees
_LEVEL = 0.3  # degrees; a smaller skew mixes no lines, and turning blurs the type


def _formats() -> list[str]:
    Image.init()
    return [name for name in _FORMATS if name in Image.OPEN]


def is_a_picture(start: bytes) -> bool:
    """By a file's first bytes alone, so a damaged picture is still one."""
    checks = (Image.OPEN[name][1] for name in _formats())
    return start[4:11] == _HEIC or any(check and check(start) for check in checks)


def pages(source: str | bytes, name: str) -> Iterator[Image.Image]:
    """An error comes after the pages that could be read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a size, or of a photograph's notes
            file = io.BytesIO(source) if isinstance(source, bytes) else source
            if _count(file) > MAX_PAGES:
                raise InputError(f"its pages are over the limit of {MAX_PAGES:,}", name)
            with Image.open(file, formats=_formats()) as picture:
                if picture.format == "TIFF":  # of a page that is cut, Pillow may give another's
                    warnings.filterwarnings("error", ".*(?:Expecting to read|Truncated)")
                for frame in _frames(picture):
                    if frame.width * frame.height > MOST_PIXELS:
                        raise InputError(_TOO_LARGE, name)
                    yield _grey(frame)
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE, name) from error
    except Exception as error:  # Pillow's readers raise errors of every class
        cause = "the picture is damaged, or cut short"
        if isinstance(error, UnidentifiedImageError):
            cause += ", or is of a kind that can't be read, such as HEIC; save it as a PNG"
        raise InputError(cause, name) from error


def _count(file: str | io.BytesIO) -> int:
    """0 if it is damaged, since its first pages may still be read."""
    with suppress(Exception), Image.open(file, formats=_formats()) as picture:
        return getattr(picture, "n_frames", 1)
    return 0


def _frames(picture: Image.Image) -> Iterator[Image.Image]:
    """A phone's JPEG may hold a preview or a depth map too, and a TIFF a thumbnail."""
    yield picture
    for index in count(1) if picture.format != "MPO" else ():
        try:
            picture.seek(index)
        except EOFError:
            return
        if not getattr(picture, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
            yield picture


def _grey(frame: Image.Image) -> Image.Image:
    frame = ImageOps.exif_transpose(frame)
    if frame.mode[0] in "IF":  # more than 8 bits, which `convert` would clip to white
        levels = np.array(frame, np.float32)
        levels -= levels.min()
        levels *= 255 / (levels.max() or 1)
        return Image.fromarray(levels.astype(np.uint8))
    if not frame.has_transparency_data:
        return frame.getchannel("L") if frame.mode == "LAB" else frame.convert("L")
    paper, (grey, opacity) = (
        Image.new("L", frame.size, 255),
        frame.convert("RGBA").convert("LA").split(),
    )
    return Image.composite(grey, paper, opacity)


def levelled(page: Image.Image) -> Image.Image:
    """Turned until its lines run straight across or straight down, as their ink shows."""
    sketch = page.reduce(-(-max(page.size) // _SKETCH))
    greys = np.array(sketch, np.int16)
    dots = np.argwhere(
        greys < np.array(sketch.filter(ImageFilter.BoxBlur(_PAPER)), np.int16) - _INK
    )
    if not len(dots):
        return page
    rng = np.random.default_rng(0)
    dots = rng.permutation(dots)[:_DOTS]
    down, across = (dots + rng.random(dots.shape)).T  # off the grid, which would favour no turn

    def sharpness(degrees: float) -> float:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return max(map(_contrast, (down * cos - across * sin, across * cos + down * sin)))

    skew = max(_SKEWS, key=sharpness)
    if abs(skew) < _LEVEL:
        return page
    return page.rotate(skew, Image.Resampling.BICUBIC, True, fillcolor=int(np.median(greys)))


def _contrast(places: np.ndarray) -> float:
    """Between the ink of nearby rows. By its root, one long rule counts for less than text."""
    ink = np.sqrt(np.bincount((places - places.min()).astype(int)))
    return float(np.square(ink[2:] - ink[:-2]).sum())
