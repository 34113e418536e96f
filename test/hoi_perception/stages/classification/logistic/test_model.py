import json
import pickle

import pytest

from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.stages.classification.logistic.model import load_model, model_file, save_model
from hoi_perception.util.errors import UserError


def test_the_default_model_has_every_class_with_and_without_appearance():
    model = load_model(None)
    assert model.variant(FINGERPRINT) is model.with_appearance
    assert model.variant("") is model.variant("another extractor") is model.geometry_only
    for variant in (model.with_appearance, model.geometry_only):
        assert [(head.objects, head.labels) for head in variant.heads] == [
            (("cell phone",), ("holding", "calling")),
            (("bottle", "cup"), ("holding", "drinking")),
            (("book",), ("holding", "reading")),
            (("laptop", "keyboard"), ("working",)),
            *(((), (verb,)) for verb in ("eating", "writing", "waving")),
        ]
        assert variant.posture.labels == ("sitting", "standing", "walking", "lying")


def test_saving_loses_nothing(tmp_path):
    save_model(load_model(None), tmp_path)
    assert model_file(tmp_path).read_bytes() == model_file(None).read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.update(format_version=3, unheard_of=1), "format_version 3, newer"),
        (lambda model: model.update(feature_version=9), "feature_version 9, newer"),
        (lambda model: model.update(skeleton="body-25"), "skeleton body-25"),
        (lambda model: model.pop("geometry_only"), "damaged at geometry_only"),
        (lambda model: model["geometry_only"]["heads"][0]["weights"].pop(), "do not match"),
        (lambda model: model["with_appearance"]["captions"].clear(), "has no direction"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, change, message):
    document = json.loads(model_file(None).read_bytes())
    change(document)
    model_file(tmp_path).write_text(json.dumps(document))
    with pytest.raises(UserError, match=message):
        load_model(tmp_path)


def test_a_pain_model_is_named_as_one(tmp_path):
    (tmp_path / "model.xml").touch()
    with pytest.raises(UserError, match="holds a PAIN model: set `classifier` to pain"):
        load_model(tmp_path)


def test_a_pickle_is_refused_unopened(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    for name in ("model.pkl", "model.json"):
        (tmp_path / name).write_bytes(pickle.dumps(Trap()))
        with pytest.raises(UserError, match="Pickles are never loaded"):
            load_model(tmp_path)
    assert not (tmp_path / "sprung").exists()
