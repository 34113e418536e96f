"""Which files make up a bag. Light to import, so that other sources do not wait for rosbags."""

from pathlib import Path

from hoi_perception.sources.photos import in_natural_order

_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")


def storage_files(path: Path) -> list[Path]:
    """Empty if `path` is neither a bag's folder nor a bag's file."""
    entries = in_natural_order(path) if path.is_dir() else [path]
    files = [entry for entry in entries if entry.name.endswith(_ENDINGS) and entry.is_file()]
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    return [file for file in files if file.with_suffix("") not in files]
