"""Durations and dates as the report words them."""

import time
from datetime import datetime

from hoi_mapping.store.schema import PRESENCE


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
    if first.tzname() != last.tzname():
        return f"{_day(first)}, {first:{clock} %Z} to {_day(last)}, {last:{clock} %Z}"
    last_day = "" if first.date() == last.date() else f"{_day(last)}, "
    return f"{_day(first)}, {first:{clock}} to {last_day}{last:{clock} %Z}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def people(mean: float) -> str:
    if 0 < mean < 0.05:
        return "<0.1"
    return f"{mean:.1f}" if 0 < mean < 9.95 else f"{mean:.0f}"


def label(pattern: str, time_s: float) -> str:
    return time.strftime(pattern, time.localtime(time_s))


def _day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y}"
