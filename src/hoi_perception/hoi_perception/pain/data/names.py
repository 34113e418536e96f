"""The benchmarks' verbs and objects, in the order in which their files number them."""

import difflib
from collections.abc import Sequence

from hoi_perception.classes import plain
from hoi_perception.util.coco import CATEGORIES

_VCOCO = """
hold_obj stand sit_instr ride_instr walk look_obj hit_instr hit_obj eat_obj eat_instr jump_instr
lay_instr talk_on_phone_instr carry_obj throw_obj catch_obj cut_instr cut_obj run
work_on_computer_instr ski_instr surf_instr skateboard_instr smile drink_instr kick_obj point_instr
read_obj snowboard_instr
"""
_HICO = """
adjust assemble block blow board break brush_with buy carry catch chase check clean control cook cut
cut_with direct drag dribble drink_with drive dry eat eat_at exit feed fill flip flush fly greet
grind groom herd hit hold hop_on hose hug hunt inspect install jump kick kiss lasso launch lick
lie_on lift light load lose make milk move no_interaction open operate pack paint park pay peel pet
pick pick_up point pour pull push race read release repair ride row run sail scratch serve set shear
sign sip sit_at sit_on slide smell spin squeeze stab stand_on stand_under stick stir stop_at
straddle swing tag talk_on teach text_on throw tie toast train turn type_on walk wash watch wave
wear wield zip
"""
VCOCO_VERBS = tuple(_VCOCO.split())
HICO_VERBS = tuple(_HICO.split())
COCO_OBJECTS = tuple(CATEGORIES.values())
HICO_OBJECTS = tuple(name.replace(" ", "_") for name in COCO_OBJECTS)
OBJECT_OF_CATEGORY = {category: index for index, category in enumerate(CATEGORIES)}


class Numbering(dict[str, int]):
    """Each name's index, however it is spelt: `Cell phone` is `cell_phone`.

    A name that is new is added if the numbering is open, and raises ValueError if not.
    """

    def __init__(self, kind: str, names: Sequence[str], is_open: bool = False) -> None:
        super().__init__({plain(name): index for index, name in enumerate(names)})
        self.names, self._kind, self._is_open = list(names), kind, is_open

    def __missing__(self, name: str) -> int:
        key = plain(name)
        if key not in self:
            if not (key and self._is_open):
                close = difflib.get_close_matches(key, self.names, 1)
                guess = "".join(f"; did you mean {other}?" for other in close)
                raise ValueError(f"the data set has no {self._kind} {name!r}{guess}")
            self[key] = len(self.names)
            self.names.append(key)
        self[name] = self[key]
        return self[key]
