"""The files in a PAIN model's folder."""

from pathlib import Path

from hoi_perception.util.errors import UserError

CHECKPOINT = "model.safetensors"
EXPORT = "model.xml"


def model_file(path: Path | None, *, exported: bool) -> Path:
    """The export or the checkpoint that `path`, a run's folder or the file itself, stands for."""
    folder = path.parent if path and path.is_file() else path
    file = folder and folder / (EXPORT if exported else CHECKPOINT)
    if path and path.is_file() and path.suffix == (".xml" if exported else ".safetensors"):
        return path
    if file and file.is_file():
        return file
    if folder and (folder / CHECKPOINT).is_file():
        raise UserError(
            f"the model in {folder} is not exported yet: run `hoi pain export {folder}`"
        )
    place = folder if folder and not folder.exists() else "pain_model"
    problem = f"{path} holds no PAIN checkpoint" if path else "no PAIN model comes with hoi"
    raise UserError(
        f"{problem}. Make one with `hoi pain train LABELS --preset cpu --out {place}` and "
        f"`hoi pain export {place}`, and give {place} as the model"
    )
