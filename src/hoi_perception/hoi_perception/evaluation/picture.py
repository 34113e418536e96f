"""Draws a report's confusion matrices."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hoi_perception.evaluation.report import Confusion, Report

CELL = (104, 52)
MARGIN = 24
LINE = 19
_FONT, _SMALL, _TITLE = (ImageFont.load_default(size) for size in (15, 12, 19))
_PAPER, _RIGHT, _WRONG = np.array([(246, 247, 249), (23, 94, 168), (196, 62, 28)])
_INK, _GREY = "#1c2330", "#5c6675"


def confusion_picture(report: Report) -> Image.Image:
    """Colour is the share of a row: blue where the answer is right, red where it is wrong."""
    parts = {"Interactions": report.interactions, "Posture": report.posture}
    panels = [_panel(title, part.confusion) for title, part in parts.items() if part]
    size = max(panel.width for panel in panels), sum(panel.height for panel in panels)
    picture, top = Image.new("RGB", size, "white"), 0
    for panel in panels:
        picture.paste(panel, (0, top))
        top += panel.height
    return picture


def _panel(title: str, confusion: Confusion) -> Image.Image:
    headings = [name.replace(" ", "\n", 1) for name in confusion.reported]
    lines = [line for heading in headings for line in heading.split("\n")]
    width, height = max(CELL[0], _widest(lines) + 12), CELL[1]
    left, top = _widest([*confusion.labelled, "labelled"]) + MARGIN + 12, MARGIN + 5 * LINE
    size = left + width * len(headings) + MARGIN, top + height * len(confusion.labelled) + MARGIN
    panel = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(panel)
    draw.text((MARGIN, MARGIN), title, _INK, _TITLE)
    draw.text((left - 12, top - 6), "labelled", _GREY, _SMALL, "rd")
    draw.text(((left + size[0] - MARGIN) / 2, top - 3 * LINE), "reported", _GREY, _SMALL, "mm")
    for column, heading in enumerate(headings):
        middle = left + width * (column + 0.5)
        draw.multiline_text((middle, top - 6), heading, _INK, _FONT, "md", align="center")
    for row, (name, counts) in enumerate(zip(confusion.labelled, confusion.counts, strict=True)):
        y = top + height * row
        draw.text((left - 12, y + height / 2), name, _INK, _FONT, "rm")
        for column, count in enumerate(counts):
            xyxy = left + width * column, y, left + width * (column + 1) - 3, y + height - 3
            _cell(draw, xyxy, count, count / sum(counts), name == confusion.reported[column])
    return panel


def _cell(
    draw: ImageDraw.ImageDraw,
    xyxy: tuple[int, int, int, int],
    count: int,
    share: float,
    is_right: bool,
) -> None:
    colour = _PAPER + share**0.7 * ((_RIGHT if is_right else _WRONG) - _PAPER)
    draw.rectangle(xyxy, tuple(colour.astype(int).tolist()))
    if count:
        x, y = (xyxy[0] + xyxy[2]) / 2, (xyxy[1] + xyxy[3]) / 2
        ink = "white" if share > 0.55 else _INK
        draw.text((x, y - 8), str(count), ink, _FONT, "mm")
        draw.text((x, y + 11), f"{share:.0%}" if share >= 0.01 else "<1%", ink, _SMALL, "mm")


def _widest(texts: list[str]) -> int:
    return math.ceil(max(map(_FONT.getlength, texts)))
