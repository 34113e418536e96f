"""Durations and dates as the report words them."""

import time
from datetime import datetime

import numpy as np

from hoi_mapping.store.schema import PRESENCE
from hoi_perception.util.arrays import Floats


def title(layer: str) -> str:
    return "Everyone" if layer == PRESENCE else layer[:1].upper() + layer[1:]


def duration(seconds: float) -> str:
    if 0 < seconds < 1:
        return "under 1 s"
    if round(seconds) < 120:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours == 0:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes and hours < 10 else f"{seconds / 3600:,.0f} h"


def span(first_s: float, last_s: float) -> str:
    first, last = (datetime.fromtimestamp(time_s).astimezone() for time_s in (first_s, last_s))
    clock = "%H:%M:%S" if last_s - first_s < 600 else "%H:%M"
    last_day = "" if first.date() == last.date() else f"{_day(last)}, "
    return f"{_day(first)}, {first:{clock}} to {last_day}{last:{clock} %Z}"


def local_s(unix_s: Floats) -> Floats:
    """Seconds since 1970 on the wall clock here, in which days and hours divide evenly."""
    return np.array([each + time.localtime(each).tm_gmtoff for each in unix_s.tolist()], float)


def _day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y}"
