"""The options that choose a period of the store."""

from datetime import date, datetime, time, timedelta

from pydantic import Field

from hoi_mapping.store.reader import ALWAYS, Period
from hoi_perception.errors import UserError
from hoi_perception.settings import Settings


class PeriodOptions(Settings):
    day: str | None = Field(default=None, description="One day: 2026-03-09, today or yesterday.")
    since: str | None = Field(
        default=None, description="From this day or time: 2026-03-09 or 2026-03-09T14:30."
    )
    until: str | None = Field(default=None, description="Up to this time, or to this day's end.")

    def period(self) -> Period:
        """Times are local unless they carry an offset."""
        if self.day and (self.since or self.until):
            raise UserError("give either --day, or --since and --until")
        since, until = self.day or self.since, self.day or self.until
        return Period(
            _span(since)[0] if since else ALWAYS.since_s,
            _span(until)[1] if until else ALWAYS.until_s,
        )


def _span(text: str) -> tuple[float, float]:
    """A day's start and end, or an instant twice."""
    try:
        if text in ("today", "yesterday"):
            day = date.today() - timedelta(days=text == "yesterday")
        elif ":" in text:
            return (datetime.fromisoformat(text).timestamp(),) * 2
        else:
            day = date.fromisoformat(text)
        midnight = datetime.combine(day, time())
        return midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()
    except (ValueError, OverflowError):
        raise UserError(
            f"cannot read {text!r} as a day or time; write 2026-03-09 or 2026-03-09T14:30"
        ) from None
