"""`hoi teach`."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock

from hoi_perception.classes import parse_label
from hoi_perception.learning.evaluation.text import percent
from hoi_perception.learning.teaching import teach as teaching
from hoi_perception.learning.teaching.collection import ExampleCollector
from hoi_perception.learning.teaching.ranges import parse_range
from hoi_perception.settings import FeatureSettings, SourceSettings
from hoi_perception.stages.classification.logistic.model import Model, load_model, model_file
from hoi_perception.util.errors import UserError

log = logging.getLogger(__name__)


def command(
    verb: Annotated[str, typer.Argument(metavar="VERB", help="The new class, in plain words.")],
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Cameras, videos, bags or folders of photos that show it, or a CSV of labels."
            " With none, the class is made from its words alone.",
        ),
    ] = None,
    object: Annotated[str, typer.Option(help="What it is done with, by COCO's name.")] = "",
    when: Annotated[
        list[str] | None,
        typer.Option(
            help="When each recording shows it: 3-7.5, 1:05-1:20, 12- or 'last 2'. Repeat for more."
            " What comes before and after serves as counter-examples."
        ),
    ] = None,
    counter: Annotated[
        list[str] | None, typer.Option(help="A recording that never shows it. Repeat for more.")
    ] = None,
    out: Annotated[
        Path, typer.Option(help="Folder for the model. One that is already there gains the class.")
    ] = Path("hoi_model"),
    model: Annotated[
        Path | None, typer.Option(help="The model to start from, if not the default one.")
    ] = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Remove the taught class VERB and its examples.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Save a class even if it scores at chance.")
    ] = False,
    *,
    settings: FeatureSettings,
    reading: SourceSettings,
) -> None:
    label, ranges = parse_label(verb, object), [parse_range(text) for text in when or ()]
    if forget:
        if sources or not model_file(out).exists():
            raise UserError(f"--forget takes no SOURCE, and needs a taught model in {out}")
        with FileLock(out / ".lock"):
            teaching.forget(label, _base(model, out), out)
        print(f"Removed '{label}' from {model_file(out)}")
        return
    if not sources and (when or counter):
        raise UserError("--when and --counter need a SOURCE that shows the class")
    teaching.check_teachable(label, _base(model, out), has_examples=bool(sources))
    out.mkdir(parents=True, exist_ok=True)  # Fails now, not after recording.
    if not sources:
        with FileLock(out / ".lock"):
            teaching.teach_from_words(label, _base(model, out), out)
        print(
            f"Taught '{label}' from its words alone. Teach it again with examples to refine it.\n"
            f"Wrote {model_file(out)}. Use it with --model {out}"
        )
        return
    if settings.appearance != "siglip":  # The captions and the background samples are SigLIP's.
        settings = settings.model_copy(update={"appearance": "none"})
    collector = ExampleCollector(label, settings, reading, partial(print, flush=True))
    samples = [sample for text in sources for sample in collector.samples(text, ranges, True)]
    samples += [sample for text in counter or () for sample in collector.samples(text, [], False)]
    with FileLock(out / ".lock"):  # Two runs at once must not lose each other's class.
        outcome = teaching.teach(label, samples, _base(model, out), out, force)
    validation = outcome.validation
    print(
        f"Taught '{label}' from {outcome.examples} examples"
        f" and {outcome.counter_examples} counter-examples.\n"
        f"On held-out frames, in percent: accuracy {percent(validation.accuracy)},"
        f" examples found {percent(validation.found)},"
        f" counter-examples rejected {percent(validation.rejected)},"
        f" background samples rejected {percent(validation.rejected_background)}.\n"
        f"Wrote {model_file(out)}. Use it with --model {out}",
        flush=True,
    )
    for warning in outcome.warnings:
        log.warning(warning)


def _base(model: Path | None, out: Path) -> Model:
    if not model_file(out).exists():
        return load_model(model)
    if model is not None and model.resolve() != out.resolve():
        raise UserError(f"{out} already holds a model: name another --out, or leave --model out")
    return load_model(out)
