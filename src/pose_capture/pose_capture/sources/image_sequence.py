"""Numbered images as a clip, and the reading of one image."""

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from pose_capture.sources.media.focal_length import in_pixels
from pose_capture.sources.numbered_files import frame_indices, sequence_files
from pose_core.errors import PoseError
from pose_core.frame import MAX_PIXELS, Frame, RgbPicture, check_size

log = logging.getLogger(__name__)

MAX_BYTES = 250_000_000
"""Of one file: enough for the largest image as a TIFF of 16 bits."""
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
# Pillow warns of damaged EXIF, which does no harm, and of sizes that `check_size` refuses anyway.
warnings.filterwarnings("ignore", module=r"PIL\.")


class UnreadablePicture(PoseError):
    pass


class ImageSequence:
    live = False

    def __init__(self, path: Path, name: str, fps: float) -> None:
        self.name = name
        self._path, self._files = path, sequence_files(path)
        self._stamps = [index / fps for index in frame_indices(self._files)]
        self.duration: float | None = self._stamps[-1] + 1 / fps
        self._closed = False
        next(self.frames())  # bad input is refused on opening

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        size, errors = None, []
        for path, stamp in zip(self._files, self._stamps, strict=True):
            if self._closed:
                return
            if stamp < start:
                continue
            try:
                picture, focal_length = read_picture(path)
            except UnreadablePicture as error:
                errors.append(error)
                continue
            if picture.size != (size := size or picture.size):
                raise PoseError(
                    f"{path} is {picture.size[0]}x{picture.size[1]}, but the pictures before it are "
                    f"{size[0]}x{size[1]}. One camera's pictures have one size: remove it or resize it."
                )
            yield Frame(self.name, stamp, picture, focal_length)
        if len(errors) == len(self._files):
            raise errors[0]
        if errors:
            log.warning("Skipped %d of the pictures of %s. %s", len(errors), self._path, errors[0])

    def close(self) -> None:
        self._closed = True


def read_picture(path: Path) -> tuple[RgbPicture, float]:
    """The image, turned upright as its EXIF says, and its focal length in pixels, or 0.0 if unknown."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PoseError(f"{path} is over {MAX_BYTES // 10**6} MB. Save it as a JPEG or PNG.")
        with Image.open(path, formats=_FORMATS) as image:
            check_size(str(path), *image.size)
            equivalent = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):  # grey of 16 bits, which `convert` would clip
                rgb = np.dstack([(np.asarray(image) >> 8).astype(np.uint8)] * 3)
            else:
                rgb = np.array(image.convert("RGB"))
    except Image.DecompressionBombError:
        raise PoseError(f"{path} has over {MAX_PIXELS // 10**6} megapixels. Make it smaller.") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is no picture"
        raise UnreadablePicture(f"{path} cannot be read: {cause}. Copy it again, or remove it.") from None
    picture = RgbPicture(rgb)
    return picture, in_pixels(equivalent, picture.size)
