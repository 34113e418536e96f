"""Small PAIN models and data sets for tests."""

import json
import subprocess
import sys

import numpy as np

from hoi_perception.networks.pain.card import Architecture, Card
from hoi_perception.pain.data.dataset import COCO_OBJECTS

SMALL = {"queries": 8, "encoder_layers": 1, "decoder_layers": 2, "short_side": 96}


def card_of(verbs=("wiping", "lifting"), benchmark="own", seen=None, **shape):
    """`seen` lists each verb's objects; by default a cup, and an absent one."""
    outputs = [*COCO_OBJECTS, None]
    seen = seen or [("cup", None)] * len(verbs)
    return Card(
        architecture=Architecture(**shape),
        skeleton="blazepose",
        benchmark=benchmark,
        verbs=verbs,
        objects=COCO_OBJECTS,
        verb_objects=[[outputs.index(name) for name in names] for names in seen],
        has_detr_trunk=True,
    )


def triplet(verb, human_box, object_box=None, name="cup", **more):
    name = name if object_box else None
    return {"human_box": human_box, "verb": verb, "object": name, "object_box": object_box, **more}


def write_lines(path, images):
    """`images` maps each name to its triplets."""
    records = ({"image": name, "triplets": triplets} for name, triplets in images.items())
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


def write_openpose(path, people):
    rows = [{"pose_keypoints_2d": np.ravel(person).tolist()} for person in people]
    return write_json(path, {"version": 1.3, "people": rows})


def hoi(*arguments, fails=False):
    """What the command printed: its errors, if it `fails`."""
    command = [sys.executable, "-m", "hoi_bringup", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=800)
    assert done.returncode == fails, done.stderr
    return done.stderr if fails else done.stdout
