"""Pictures of pages, however they lie and however they were saved."""

import io
import os
import shutil

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import elcrf_allennlp
from elcrf_allennlp.sources import ocr, pdf, pictures
from elcrf_allennlp.sources.pdf_furniture import set_aside
from elcrf_allennlp.sources.pdf_words import Run
from elcrf_allennlp.sources.text import PICTURE, binary_kind
from tests.helpers import FIXTURES, written

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="it is not installed")
parse = elcrf_allennlp.load()
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 30), np.uint8))


@pytest.fixture(scope="module")
def page():
    picture = pypdfium2.PdfDocument(FIXTURES / "paper.pdf")[0].render(150 / 72).to_pil()
    return picture.crop((0, 0, picture.width, 680)).convert("L")


def saved(picture, format, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@needs_tesseract
@pytest.mark.parametrize(("angle", "name"), [(183, "a.bmp"), (84, "a.pdf")])
def test_a_page_is_read_however_it_lies(tmp_path, page, angle, name):
    page.rotate(angle, Image.BICUBIC, True, fillcolor=255).save(tmp_path / name, resolution=150)
    found, expected = (parse.files(one) for one in (tmp_path / name, FIXTURES / "paper.pdf"))
    assert [one["record"]["title"] for one in found] == [one["record"]["title"] for one in expected]


@pytest.mark.parametrize("angle", [-12, 3, 91.4])
def test_lines_are_set_level(page, angle):
    def blank_lines(picture):
        ink = np.array(picture.crop(picture.point(lambda grey: grey < 128).getbbox())) < 128
        return max((~ink.any(axis)).sum() for axis in (0, 1))

    askew = page.rotate(angle, Image.BICUBIC, True, fillcolor=255)
    assert blank_lines(pictures.levelled(askew)) > 0.9 * blank_lines(page) > blank_lines(askew)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("I;16", "TIFF"), ("I;16", "PNG"), ("F", "TIFF"), ("L", "BMP"), ("L", "PPM"), ("LA", "PNG")],
)
def test_every_depth_and_format_gives_the_same_greys(mode, format):
    deep = Image.fromarray(np.array(NOISE, np.uint16) * 200)
    data = saved((NOISE if "L" in mode else deep).convert(mode), format)
    (found,) = pictures.pages(data, "a")
    assert binary_kind(data) == PICTURE and np.abs(np.int16(found) - np.int16(NOISE)).max() <= 1


@pytest.mark.parametrize("text", ["BMJ 2001;322:12-9.", "P1 Smith, J. (2001). Ports.", "GIFT, A."])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_text_is_no_picture(text, encoding):
    assert not binary_kind(text.encode(encoding))


@pytest.mark.parametrize(("format", "count"), [("MPO", 1), ("TIFF", 2)])
def test_a_photographs_second_frame_is_no_page(format, count):
    data = saved(NOISE, format, save_all=True, append_images=[NOISE])
    assert len(list(pictures.pages(data, "a"))) == count


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_cut_picture_is_whole_or_an_error(compression):
    data = saved(NOISE, "TIFF", save_all=True, append_images=[NOISE] * 2, compression=compression)
    for end in range(8, len(data) - 20, 23):
        with pytest.raises(elcrf_allennlp.InputError, match="cut short"):
            list(pictures.pages(data[:end], "a"))


@pytest.mark.parametrize("error", [MemoryError(), elcrf_allennlp.InputError("Tesseract failed")])
def test_the_pages_before_a_failure_are_kept(monkeypatch, error):
    def runs_of(picture, where):
        if where.endswith("2"):
            raise error
        return [Run(0, 300, 50, 10, "Li, B. (1999). Small ports. London: Sage.")]

    monkeypatch.setattr(ocr, "lack", str)
    monkeypatch.setattr(ocr, "runs_of", runs_of)
    read, lost = pdf.picture_lines(saved(NOISE, "TIFF", save_all=True, append_images=[NOISE]), "a")
    assert read.text.startswith("Li") and "nothing after page 1 was read" in lost.problem


@needs_tesseract
def test_a_missing_language_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ELCRF_OCR_LANGUAGE", "eng+zzz")
    with pytest.raises(elcrf_allennlp.InputError, match="lacks its data for zzz"):
        list(parse.files(written(tmp_path / "a.png", saved(NOISE, "PNG"))))


@needs_tesseract
def test_tesseract_needs_no_config_file(tmp_path, monkeypatch, page):
    folder = os.popen("tesseract --list-langs").read().split('"')[1]
    for name in ("eng.traineddata", "osd.traineddata"):
        (tmp_path / name).symlink_to(os.path.join(folder, name))
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert ocr.runs_of(page.crop((0, 0, page.width, 200)), "a")


def test_a_scans_running_head_is_known_though_it_moves_and_is_misread():
    heads = ["J. Nan et al. Heliyon 10 (2024) e31208", "J, Nan et ai. Heliyon 10 (2024) ¢31208"]
    pages = [
        [Run(50, 300, 30 + 25 * i, 8, head), Run(50, 300, 90, 10, word * 9)]
        for i, (head, word) in enumerate(zip(heads, ("salt ", "rope "), strict=True))
    ]
    assert [aside[0][0] for _, aside in set_aside(pages, 10, {0, 1})] == heads
