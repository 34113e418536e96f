"""The product's classes among a model's verbs and objects, and each person's score for them."""

from dataclasses import dataclass

from hoi_perception.arrays import Floats
from hoi_perception.geometry import boxes
from hoi_perception.labels.meaning import Label, meaning, plain
from hoi_perception.labels.people import SAME_PERSON_IOU
from hoi_perception.pain.card import Card
from hoi_perception.pain.decoding import Outputs, in_pixels
from hoi_perception.records import Interaction

Kind = tuple[str, ...]
"""Objects that make one class, as bottle and cup do."""

PHONE, BOOK, DRINK, COMPUTER = ("cell phone",), ("book",), ("bottle", "cup"), ("laptop", "keyboard")
OUR_CLASSES: dict[str, tuple[Kind, ...]] = {
    "holding": (PHONE, BOOK, DRINK),
    "calling": (PHONE,),
    "reading": (BOOK,),
    "drinking": (DRINK,),
    "working": (COMPUTER,),
}
BENCHMARK_VERBS = {
    "holding": ("hold_obj", "hold", "text_on"),
    "calling": ("talk_on_phone_instr", "talk_on"),
    "reading": ("read_obj", "read"),
    "drinking": ("drink_instr", "drink_with", "sip"),
    "working": ("work_on_computer_instr", "type_on"),
}


@dataclass(frozen=True, slots=True)
class PainClass:
    verb: str
    objects: Kind
    verb_outputs: list[int]
    object_outputs: list[int]
    """With the absent object if the verb alone tells the class: one calls only on a phone."""


def objects_of(label: Label) -> Kind:
    """What a label's action is done with. Empty if that is not known."""
    kinds = OUR_CLASSES.get(label.verb, ())
    return (label.object,) if label.object else tuple(name for kind in kinds for name in kind)


def classes_in(card: Card) -> list[PainClass]:
    names = [*map(plain, card.objects)]
    classes: dict[tuple[str, Kind], PainClass] = {}
    for index, seen in enumerate(card.verb_objects):
        used = tuple(names[output] for output in seen if output != card.absent)
        verb, kinds = _read_as(card.verbs[index], used, is_own=card.benchmark == "own")
        for kind in kinds if seen else ():
            objects = [*map(names.index, kind), *[card.absent] * (len(kinds) == 1)]
            entry = classes.setdefault((verb, kind), PainClass(verb, kind, [], objects))
            entry.verb_outputs.append(index)
    return [*classes.values()]


def _read_as(verb: str, used: Kind, is_own: bool) -> tuple[str, tuple[Kind, ...]]:
    """A benchmark's verb counts only where it is ours. A user's counts with all that it `used`."""
    ours = next((our for our, theirs in BENCHMARK_VERBS.items() if verb in theirs), "")
    if not is_own:
        return ours, OUR_CLASSES.get(ours, ())
    label = meaning(ours or verb)
    if label.verb not in OUR_CLASSES:
        return label.verb, (used,)
    kinds = OUR_CLASSES[label.verb]
    known = {name: kind for kind in kinds for name in kind}
    names = (label.object,) if label.object else used
    return label.verb, tuple({known.get(name, (name,)): None for name in names}) or kinds


def candidates_for(
    people_xyxy: Floats, outputs: Outputs, classes: list[PainClass], size: tuple[int, int]
) -> list[tuple[Interaction, ...]]:
    """Every class for each person. A query speaks for the one whom its human box fits best."""
    if not len(people_xyxy):
        return []
    overlaps = boxes.iou(people_xyxy, in_pixels(outputs.human_boxes, size))  # (people, N)
    is_theirs = (overlaps >= SAME_PERSON_IOU) & (overlaps == overlaps.max(axis=0))
    objects_xyxy = in_pixels(outputs.object_boxes, size)
    found: list[list[Interaction]] = [[] for _ in people_xyxy]
    for each in classes:
        objects = outputs.objects[:, each.object_outputs]
        verbs = outputs.verbs[:, each.verb_outputs].max(axis=1)
        scores = is_theirs * outputs.humans * objects.sum(axis=1) * verbs
        for person, query in enumerate(scores.argmax(axis=1)):
            score, named = float(scores[person, query]), objects[query, : len(each.objects)]
            name = each.objects[named.argmax()] if each.objects else None
            is_seen = score > 0 and 2 * named.sum() > objects[query].sum()
            box = objects_xyxy[query] if is_seen else None
            found[person].append(Interaction(each.verb, name, score, box))
    return [*map(tuple, found)]
