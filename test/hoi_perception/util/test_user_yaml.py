import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoi_perception.settings import Settings
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import RelativePath, load_yaml, read_yaml


class Shelf(Settings):
    label: str
    height_m: float = 1.0
    photo: RelativePath | None = None


class Room(Settings):
    shelves: dict[str, Shelf]
    corners: tuple[tuple[float, float], ...] = ()


def read(folder, text, encoding="utf-8"):
    (folder / "room.yaml").write_bytes(text.encode(encoding))
    return read_yaml(folder / "room.yaml", Room)


def test_a_value_means_what_its_field_says(tmp_path):
    room = read(tmp_path, "shelves:\n  no: {label: 012345, height_m: 5e-2}\n  1.10: {label: 12:30}")
    assert room.shelves == {
        "no": Shelf(label="012345", height_m=0.05),
        "1.10": Shelf(label="12:30"),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    room = read(tmp_path, "shelves:\r\n  ü: {label: a, photo: images\\a.jpg}\r\n", encoding)
    assert room.shelves["ü"].photo == tmp_path / "images/a.jpg"


def test_text_pasted_with_non_breaking_spaces(tmp_path):
    assert read(tmp_path, "shelves:\n\xa0 a:\xa0{label: a}").shelves == {"a": Shelf(label="a")}


def test_anchors_merge_and_an_empty_key_is_not_given(tmp_path):
    text = (
        "shelves:\n  a: &a {label: a, height_m: 2}\n  b: {label: b, <<: *a}\ncorners:\n# - [0, 0]"
    )
    room = read(tmp_path, text)
    assert (room.shelves["b"], room.corners) == (Shelf(label="b", height_m=2), ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "shelves:\n  a:\n    lable: x",
            "line 3: shelves.a.lable: unknown key; did you mean label",
        ),
        ("shelves: {}\nzzz: 1", "line 2: zzz: unknown key; the keys are shelves, corners"),
        ("shelves:\n  a:\n    height_m: 2", "line 2: shelves.a.label: is missing"),
        ("shelves:\n  a:\n", "line 2: shelves.a: should hold `key: value`"),
        ("shelves:\n  a: {label: a}\n  a: {label: b}", "line 3: shelves.a: is given twice"),
        ("shelves: {}\ncorners:\n- [0, 0]\n- [1, x]", r"line 4: corners\[1\]\[1\]: .*not 'x'"),
        ("shelves:\n\ta: {}", "line 2: YAML allows no tab"),
        ("shelves: {}\ncorners: [[0, 0]", "line 2: while parsing a flow sequence"),
        ("shelves: &s {a: *s}", "refers to itself"),
        ("shelves: &s {<<: *s}", "refers to itself"),
        ("# nothing", "is empty"),
        ("just words", "should hold `key: value`"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UserError, match=f"room.yaml.*{message}"):
        read(tmp_path, text)


def test_a_missing_file_and_a_foreign_encoding(tmp_path):
    with pytest.raises(UserError, match=r"room\.yaml: No such file"):
        read_yaml(tmp_path / "room.yaml", Room)
    with pytest.raises(UserError, match="save it as UTF-8"):
        read(tmp_path, "shelves: {büro: {label: a}}", "cp1252")


PIECES = [
    "shelves",
    "corners",
    "label",
    "photo",
    "~x",
    ": ",
    "\n",
    "  ",
    "- ",
    "&a ",
    "*a",
    "<<",
    *"{}[],1?",
]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_is_read_or_explained_in_one_line(tmp_path_factory, pieces):
    try:
        assert isinstance(read(tmp_path_factory.getbasetemp(), "shelves: " + "".join(pieces)), Room)
    except UserError as error:
        assert "room.yaml" in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize("text", ["shelves: {URL: 1}", "shelves: URL", "URL: 1"])
def test_a_misplaced_url_keeps_its_password(tmp_path, text):
    with pytest.raises(UserError) as refusal:
        read(tmp_path, text.replace("URL", "rtsp://admin:hunter2@door/live"))
    assert "hunter2" not in str(refusal.value)


def nested_aliases(level):
    lines = ["x0: &x0 {a: 1}"]
    lines += [f"x{i + 1}: &x{i + 1} " + level % ", ".join([f"*x{i}"] * 9) for i in range(30)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        nested_aliases("[%s]"),
        nested_aliases("{<<: [%s]}"),
        nested_aliases("{[%s]: 1}"),
        f"x: &x {'a' * 100_000}\ny: [{'*x, ' * 200}]",
    ],
    ids=["lists", "merges", "keys", "long text"],
)
def test_aliases_that_would_fill_the_memory_are_refused(tmp_path, text):
    with pytest.raises(UserError, match=r"room\.yaml, line \d+: aliases"):
        read(tmp_path, text)
    with pytest.raises(UserError, match=r"parameter zones, line \d+: aliases"):
        load_yaml(text, "parameter zones")


def test_parameter_text_has_yamls_own_types():
    assert load_yaml("{a: &a [1, on], b: *a}", "zones") == {"a": [1, True], "b": [1, True]}
    assert load_yaml("", "zones") is None
    with pytest.raises(UserError, match="zones, line 1"):
        load_yaml("[1, 2", "zones")
