"""Numbers and times as people type them. Each parser raises a ValueError that names the cause."""

import re

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_NUMBER = re.compile(rf"[-+]?{_DECIMAL}(?:e[-+]?\d{{1,2}})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
"""Ambiguous: it could also be a number with three decimals."""
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_WITH_UNIT = re.compile(rf"({_DECIMAL}) ?([a-z]+) ?")
_UNITS_S = {
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
}


def decimal_mark(text: str) -> str | None:
    """The point or comma of a number that can be read in only one way."""
    number = re.fullmatch(r"\d+([.,])\d+", text)
    return number[1] if number and not _THOUSANDS.fullmatch(text) else None


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """`decimal_comma` settles what `1,234` and `1.234` are; `1,5` can only be one and a half."""
    text = " ".join(text.lower().replace("\N{MINUS SIGN}", "-").split())
    point = "," if decimal_comma else "."
    if marked := _THOUSANDS.fullmatch(text):
        if marked[1] != point:
            either = f"{text.replace(marked[1], '')} or {text.replace(marked[1], point)}"
            raise ValueError(f"{text!r} is ambiguous: write {either}")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is not a number")
    return float(text.replace(",", "."))


def parse_time_s(text: str, decimal_comma: bool = False) -> float:
    """Seconds from `65.5`, `65,5`, `1:05.5`, `0:01:05.5`, `65.5 s` or `1m 5.5s`."""
    text = " ".join(text.lower().split())
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    parts = _WITH_UNIT.findall(text)
    if parts and not _WITH_UNIT.sub("", text) and all(unit in _UNITS_S for _, unit in parts):
        return sum(parse_number(count, decimal_comma) * _UNITS_S[unit] for count, unit in parts)
    if not (_NUMBER.fullmatch(text) or _GROUPED.fullmatch(text)) or text.startswith("-"):
        raise ValueError(f"{text!r} is not a time: write seconds (65.5) or minutes (1:05.5)")
    return parse_number(text, decimal_comma)
