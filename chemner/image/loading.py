"""From whatever holds an image to ink on paper."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from chemner.errors import InputError
from chemner.files import Source, read_bytes, source_name
from chemner.image.geometry import Ink

MAX_PIXELS = 150_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "PPM", "JPEG2000")
_FAINTEST_INK = 24

ImageSource = Source | Image.Image | NDArray[Any]


def load_ink(source: ImageSource) -> Ink:
    name = source_name(source)
    if isinstance(source, np.ndarray):
        source = _from_array(source)
    image = source if isinstance(source, Image.Image) else open_image(read_bytes(source), name)
    with decoding(name):
        if image is not source and count_pages(image, 2) > 1:
            raise InputError(name, "a TIFF of several pages; read it with extract")
        return to_ink(upright(image, name))


def open_image(content: bytes, name: str) -> Image.Image:
    with decoding(name), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        return Image.open(io.BytesIO(content), formats=FORMATS)


def count_pages(image: Image.Image, most: int) -> int:
    """Stop counting at `most`, since Pillow's time grows with the square of a TIFF's pages."""
    count = 1
    with suppress(EOFError):
        while image.format == "TIFF" and count < most:
            image.seek(count)
            count += 1
    image.seek(0)
    return count


@contextmanager
def decoding(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(name, f"not a readable image ({', '.join(FORMATS)})") from error
    except Image.DecompressionBombError as error:
        raise InputError(name, f"more pixels than the limit of {MAX_PIXELS:,}") from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise InputError(name, f"a damaged image ({error})") from error


def upright(image: Image.Image, name: str) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise InputError(name, f"more pixels than the limit of {MAX_PIXELS:,}")
    if 0 in image.size:
        raise InputError(name, "the image has no pixels")
    return ImageOps.exif_transpose(image)


def to_ink(image: Image.Image) -> Ink:
    """Ink is how far a pixel is from the paper's colour."""
    pixels = _opaque_pixels(image)
    step = max(1, round((image.width * image.height / 20_000) ** 0.5))
    papers = np.atleast_1d(np.median(pixels[::step, ::step], axis=(0, 1)))
    levels = np.arange(256)[:, None] - papers
    distances = np.maximum(levels if papers.max() < 128 else -levels, 0).astype(np.uint8)
    ink = np.asarray(cv2.LUT(pixels, distances[:, None]))
    if ink.ndim == 3:
        red, green, blue = cv2.split(ink)
        furthest = cv2.max(cv2.max(red, green), blue)
        ink = np.asarray(cv2.cvtColor(ink, cv2.COLOR_RGB2GRAY))
        if cv2.norm(furthest, ink, cv2.NORM_INF) > _FAINTEST_INK:
            # A thin yellow stroke is ink, but a broad yellow patch is a highlight.
            broad = np.ones((min(max(2 * step, 5), 11) | 1,) * 2, np.uint8)
            np.maximum(ink, cv2.morphologyEx(furthest, cv2.MORPH_TOPHAT, broad), out=ink)
    return stretch_contrast(ink)


def stretch_contrast(ink: Ink) -> Ink:
    counts = cv2.calcHist([ink], [0], None, [256], [0, 256]).ravel()[_FAINTEST_INK:].cumsum()
    darkest = _FAINTEST_INK + int(counts.searchsorted(0.97 * counts[-1]))
    if darkest == 255 or not counts[-1]:
        return ink
    return np.asarray(cv2.convertScaleAbs(ink, alpha=255 / darkest))


def _opaque_pixels(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        scaled = np.empty(values.shape, np.uint8)
        return np.asarray(cv2.normalize(values, scaled, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        on_white = Image.new("RGB", image.size, "white")
        on_white.paste(image, mask=image)
        # White ink on a clear background was meant for a dark page.
        is_blank = np.asarray(on_white).min() > 255 - _FAINTEST_INK
        image = image.getchannel("A") if is_blank else on_white
    return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))


def _from_array(array: NDArray[Any]) -> Image.Image:
    is_image = array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)
    if not is_image or array.dtype.kind not in "buif" or not array.size:
        cause = f"expected numbers shaped (height, width[, 1-4]), got {array.dtype} {array.shape}"
        raise InputError(source_name(array), cause)
    if array.dtype != np.uint8:
        values = np.nan_to_num(array.astype(np.float32))
        top = float(values.max())
        array = (values.clip(0) * (255 / top if top > 0 else 1)).astype(np.uint8)
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)
