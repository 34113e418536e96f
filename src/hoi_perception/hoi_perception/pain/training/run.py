"""Sets a training run up: its card, its network, its caches and its folder."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from hoi_perception.networks.pain.card import CHECKPOINT, Architecture, Card
from hoi_perception.pain.data.dataset import ABSENT, Dataset
from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.model.pretrained import start_from_detr
from hoi_perception.pain.settings import Recipe
from hoi_perception.pain.training.loop import Loop
from hoi_perception.pain.training.machine import Machine, this_machine
from hoi_perception.pain.training.optimiser import Optimiser, State
from hoi_perception.pain.training.samples import Samples, TrunkCache
from hoi_perception.pain.training.schedule import Schedule, split_off
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import with_progress

STATE = "unfinished.safetensors"


def train(
    dataset: Dataset,
    images: Path,
    openpose: Path | None,
    architecture: Architecture,
    recipe: Recipe,
    out: Path,
    say: Callable[[str], None],
) -> None:
    """Resumes the unfinished run in `out`, if there is one."""
    with this_machine(recipe.precision) as machine, _locked(out, machine):
        say = say if machine.rank == 0 else lambda line: None
        training, held_out = split_off(dataset, recipe)
        is_frozen = recipe.trunk == "frozen"
        card = _card(dataset.subset(training), architecture, openpose, is_frozen)
        cache = TrunkCache(architecture.short_side, machine) if is_frozen else None
        samples = Samples(dataset, images, openpose, card, cache)
        torch.manual_seed(recipe.seed)
        network = Pain(card, recipe.dropout).to(machine.device)
        start_from_detr(network, card)
        if is_frozen:
            network.trunk.requires_grad_(False)
        optimiser = Optimiser(network, recipe, machine)
        run = architecture.model_dump() | recipe.model_dump()
        run |= {"data": _fingerprint(dataset), "keypoints": card.skeleton}
        state = State(out / STATE, optimiser, run | {"processes": machine.processes})
        mirrored = set(training.tolist()) if recipe.augment else set()
        share = range(machine.rank, len(dataset.names), machine.processes)
        for index in with_progress(share, "Filling the caches"):
            samples.prepare(index, index in mirrored, network.trunk)
        machine.mean(torch.zeros(1))  # Waits until all have filled their share.
        say(f"{len(training)} images and {len(held_out)} held out, on {machine}")
        if state.progress.step:
            say(f"Resuming from step {state.progress.step}")
        schedule = Schedule(dataset, training, recipe, machine)
        Loop(
            out, card, samples, held_out, schedule, recipe.epochs, optimiser, state, machine, say
        ).run()
        if machine.rank == 0:
            state.file.unlink(missing_ok=True)
        say(f"Wrote {out / CHECKPOINT}")


@contextmanager
def _locked(out: Path, machine: Machine) -> Iterator[None]:
    if (out / CHECKPOINT).exists() and not (out / STATE).exists():
        raise UserError(f"{out} holds a finished model: give another --out")
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / f".lock{machine.rank}").acquire(blocking=False)
    except Timeout:
        raise UserError(f"another run is training in {out}") from None
    with lock:
        for temporary in out.glob(f".*.{STATE}") if machine.rank == 0 else ():
            temporary.unlink()  # Left by a killed run.
        yield


def _card(dataset: Dataset, shape: Architecture, openpose: Path | None, is_frozen: bool) -> Card:
    triplets = dataset.triplets
    objects = np.where(triplets.objects == ABSENT, len(dataset.objects), triplets.objects)
    return Card(
        architecture=shape,
        skeleton="body_25" if openpose else "blazepose",
        benchmark=dataset.benchmark,
        verbs=tuple(dataset.verbs),
        objects=tuple(dataset.objects),
        verb_objects=tuple(
            tuple(np.unique(objects[triplets.verbs == verb]).tolist())
            for verb in range(len(dataset.verbs))
        ),
        has_detr_trunk=is_frozen,
    )


def _fingerprint(dataset: Dataset) -> str:
    triplets = dataset.triplets
    columns = (
        triplets.images,
        dataset.classes(triplets),
        triplets.human_xyxy,
        triplets.object_xyxy,
    )
    names = repr([*dataset.names, *dataset.verbs]).encode()
    return hashlib.sha256(names + np.column_stack(columns).tobytes()).hexdigest()[:12]
