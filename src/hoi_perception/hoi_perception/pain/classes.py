"""The product's classes among a model's verbs and objects, and each person's score for them."""

from dataclasses import dataclass

from hoi_perception import boxes
from hoi_perception.arrays import Floats
from hoi_perception.labels.meaning import Label, meaning, plain
from hoi_perception.pain.card import Card
from hoi_perception.pain.decoding import Outputs, in_pixels
from hoi_perception.records import Interaction

SAME_PERSON_IOU = 0.5
PHONE, BOOK, DRINK, COMPUTER = ("cell phone",), ("book",), ("bottle", "cup"), ("laptop", "keyboard")
OUR_CLASSES = {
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
    objects: tuple[str, ...]
    verb_outputs: list[int]
    object_outputs: list[int]
    """With the absent object if the verb alone tells the class: one calls only on a phone."""


def objects_of(label: Label) -> tuple[str, ...]:
    """What a label's action is done with. Empty if that is not known."""
    kinds = OUR_CLASSES.get(label.verb, ())
    return (label.object,) if label.object else tuple(name for kind in kinds for name in kind)


def classes_in(card: Card) -> list[PainClass]:
    """A benchmark's verbs count only where they are ours. A user's own verbs all count."""
    names = [*map(plain, card.objects)]
    verbs_of: dict[tuple[str, tuple[str, ...]], list[int]] = {}
    inferable = set()
    for index, (verb, seen) in enumerate(zip(card.verbs, card.verb_objects, strict=True)):
        ours = [our for our, theirs in BENCHMARK_VERBS.items() if verb in theirs]
        if not seen or not (ours or card.benchmark == "own"):
            continue
        label = Label(ours[0]) if ours else meaning(verb)
        used = [label.object] if label.object else [names[i] for i in seen if i != card.absent]
        kinds = OUR_CLASSES.get(label.verb, (tuple(used),))
        if card.benchmark == "own" and used:
            known = {name: kind for kind in kinds for name in kind}
            others = [(name,) for name in used if name not in known and label.verb == "holding"]
            kinds = (
                *dict.fromkeys(known[name] for name in used if name in known),
                *others,
            ) or kinds
        for kind in kinds:
            verbs_of.setdefault((label.verb, kind), []).append(index)
        if len(kinds) == 1:
            inferable.add((label.verb, kinds[0]))
    return [
        PainClass(
            verb,
            kind,
            outputs,
            [*map(names.index, kind), *[card.absent] * ((verb, kind) in inferable)],
        )
        for (verb, kind), outputs in verbs_of.items()
    ]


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
