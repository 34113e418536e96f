"""A photo, or a folder of photos, with depth images beside them if there are any."""

import logging
import mimetypes
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.image_files import decode_16_bits, decode_colour
from hoi_perception.sources.pixels import to_metres
from hoi_perception.sources.source import Source
from hoi_perception.util.addresses import file_name
from hoi_perception.util.arrays import Floats, Image, Ints
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import in_natural_order

SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif", ".webp"),
    *(".png", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".pnm", ".jp2"),
}
_log = logging.getLogger(__name__)


def read_photo(path: Path) -> Image:
    """Upright 8-bit BGR, whatever the file's orientation, channels and bit depth."""
    return np.asarray(_read(path, decode_colour), np.uint8)


class PhotoSource(Source):
    reads = ("depth", "fps")

    def __init__(self, path: Path, settings: SourceSettings) -> None:
        super().__init__(file_name(path.resolve()))
        self._is_folder = path.is_dir()
        self._paths = _photos_in(path) if self._is_folder else [path]
        self._fps = settings.fps
        self._depth = (
            Path(settings.depth) if settings.depth and not settings.ignores_depth else None
        )
        if self._depth and not self._depth.exists():
            raise UserError(f"{self._depth}: no such depth folder or file")
        self.frame_count, self.is_photos = len(self._paths), not settings.fps

    def _frames(self) -> Iterator[Frame]:
        for index, path in enumerate(self._paths):
            try:
                image = read_photo(path)
            except UserError as error:
                if not self._is_folder:
                    raise
                self._skip(f"a photo: {error}")
                continue
            depth_m = self._depth_for(path, image)
            if self._fps:
                yield Frame(self.name, index, index / self._fps, image, depth_m=depth_m)
            else:
                yield Frame(file_name(path), index, 0.0, image, is_photo=True, depth_m=depth_m)

    def _depth_for(self, photo: Path, image: Image) -> Floats | None:
        if self._depth is None:
            return None
        path = self._depth / f"{photo.stem}.png" if self._depth.is_dir() else self._depth
        try:
            millimetres = _read(path, decode_16_bits)
        except UserError as error:
            self._warn_once(f"no depth for {photo.name}: {error}")
            return None
        if millimetres.shape != image.shape[:2]:
            self._warn_once(f"ignored unaligned depth: {self._depth} and the photos differ in size")
            return None
        return to_metres(millimetres)


def _photos_in(folder: Path) -> list[Path]:
    entries = in_natural_order(folder)
    photos = [path for path in entries if path.suffix.lower() in SUFFIXES and not path.is_dir()]
    # A Live Photo's video, or a camera's raw file, has the name of its photo.
    stems = {photo.stem for photo in photos}
    unread = [path for path in entries if path.stem not in stems and _may_hold_images(path)]
    if not photos:
        advice = f"; name what is in it, such as {unread[0]}" if unread else ""
        raise UserError(f"{folder} holds no photos and no bag{advice}")
    if unread:
        more = f" and {len(unread) - 1} more" if unread[1:] else ""
        _log.warning(
            "%s: left out %s%s: only a folder's photos are read", folder, unread[0].name, more
        )
    return photos


def _may_hold_images(path: Path) -> bool:
    kind = mimetypes.guess_type(f"file{path.suffix}")[0] or ""
    return path.is_dir() or kind.startswith(("video/", "image/"))


def _read(path: Path, decode: Callable[[NDArray[np.uint8]], Ints]) -> Ints:
    try:
        return decode(np.fromfile(path, np.uint8))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"{path} {error}") from None
