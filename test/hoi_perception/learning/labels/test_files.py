import pytest

from hoi_perception.classes import Label
from hoi_perception.learning.labels.files import FOOTAGE, read_labels
from hoi_perception.util.errors import UserError

HEADER = "file,label,start_s,end_s\n"
CLEAN = HEADER + "a.mp4,calling,0.5,65\nday/b.mp4,holding cup,2,3\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "day").mkdir()
    for name in ("a.mp4", "day/b.mp4", "a.jpg"):
        (tmp_path / name).touch()

    def read(content, source=None):
        path = tmp_path / "labels.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(path, source)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Tuesday,,,\n\n" + CLEAN + ",,,\n# to do: c.mp4\n" + HEADER,
        'sep=;\n"File";"Label";"Start (s)";"End (s)"\n'
        "a.mp4;Calling;0,500;1:05\nday\\b.mp4;holding_a_mug;2 s;0:00:03\n",
        "end,start,verb,object,video\n65,.5,phoning,,a.mp4\n3,2,holding,Cup,day/b.mp4\n",
        b'file,label,start_s,end_s,note\na.mp4,calling,0.5,65,"caf\xe9,\nloud"\n'
        b"day/b.mp4,holding cup,2,3\n",
    ],
)
def test_intervals_however_they_were_saved(read, tmp_path, content):
    assert [(row.file, row.label, row.start_s, row.end_s) for row in read(content)] == [
        (tmp_path / "a.mp4", Label("calling"), 0.5, 65),
        (tmp_path / "day/b.mp4", Label("holding", "cup"), 2, 3),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a.mp4,calling,soon,3", "start_s: 'soon' is not a time"),
        (b"a.mp4,calling,1", "end_s is empty"),
        (b"a.mp4,calling,3,3", "it ends at 3 s, which is not after its start"),
        (b"a.mp4,calling,12,1:05:00", "end_s: '1:05:00' is ambiguous.* 1m 5s or 1h 5m"),
        (b"a.mp4,calling,00:00:00,00:12:00", "end_s: '00:12:00' is ambiguous.* turns 0:12 into"),
        (b"a.mp4,,1,3", "label is empty"),
        (b"c.mp4,calling,1,3", "there is no .*c.mp4"),
        (b"a.mp4,calling,1,5,3,5", "more cells than the header"),
        (b'a.mp4,calling,0,"1,500"', "end_s: '1,500' is ambiguous: write 1500 or 1.500"),
        (b"a.mp4,t\xe9l\xe9,1,3", "label is not UTF-8"),
        (b'a.mp4,"calling,1,3\na.mp4,calling,5,6', "a stray quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, row, cause):
    with pytest.raises(UserError, match=f"labels.csv, line 5: {cause}"):
        read(CLEAN.encode() + b"\n" + row)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("a.mp4,calling,0,1", "no header row"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (HEADER, "no labels"),
        ("file,label,action\na.jpg,x,y", "line 1: two columns give the label"),
        ("label,start,end\ncalling,0,1", "no file column"),
        (HEADER + "a.mp4,calling,0.008333333,0.045138889", "line 2: .* a fraction of a day"),
        ("file,label,start,end,sure\na.mp4,calling,0,1,maybe", "line 2: sure: write yes or no"),
        ("file,label,x0,y0,x1,y1\na.jpg,x,50,50,20,80", "line 2: the box is empty"),
        ("file,label,x0,y0,x1,y1\na.jpg,x,50,50,,80", "line 2: x1 is empty"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_a_photo_may_have_a_box(read):
    boxed, bare = read("file,action,x0,y0,x1,y1\na.jpg,reading,1,2,30,40.5\na.jpg,sitting\n")
    assert (boxed.xyxy.tolist(), bare.xyxy) == ([1, 2, 30, 40.5], None)


def test_the_source_is_a_folder_of_files_or_one_recording(read, tmp_path):
    clip = tmp_path / "day/b.mp4"
    assert [row.file for row in read(HEADER + "b.mp4,calling,0,1", clip.parent)] == [clip]
    assert [row.file for row in read(CLEAN, clip)] == [clip]
    assert [row.file for row in read("label,start,end\ncalling,0,1", clip)] == [clip]
    with pytest.raises(UserError, match=r"no row for a\.jpg"):
        read(CLEAN, tmp_path / "a.jpg")


def test_a_bag_that_no_row_names_is_not_taken_for_their_folder(read, tmp_path):
    (tmp_path / "bag").mkdir()
    (tmp_path / "bag" / "bag_0.mcap").touch()
    with pytest.raises(UserError, match="has no row for bag"):
        read("file,label,start_s,end_s\ndesk.mp4,calling,0,1", tmp_path / "bag")


def test_a_tables_other_numbers_settle_what_a_point_or_comma_is(read):
    semicolons = HEADER.replace(",", ";") + "a.mp4;calling;"
    assert read(semicolons + "0.5;1.200")[0].end_s == 1.2
    assert read(HEADER + 'a.mp4,calling,"0,5","1,200"')[0].end_s == 1.2
    with pytest.raises(UserError, match=r"line 2: end_s: '1.200' is ambiguous: write 1200 or 1,2"):
        read(semicolons + "1;1.200")


def test_a_whole_minute_is_plain_among_times_with_hours_and_seconds(read):
    assert read(HEADER + "a.mp4,calling,0:00:12,0:01:00")[0].end_s == 60


def test_an_interval_may_be_unsure_and_name_its_person_and_subject(read):
    rows = read(
        "file,subject,label,start_s,end_s,sure,person\n"
        "a.mp4,S1,footage,0,9,yes,\na.mp4,S1,reading,1,2,FALSE,Ann\na.mp4,,calling,2,3,,ann\n"
    )
    assert [(row.label, row.is_sure, row.person, row.subject) for row in rows] == [
        (FOOTAGE, True, None, "s1"),
        (Label("reading"), False, "ann", "s1"),
        (Label("calling"), True, "ann", None),
    ]
