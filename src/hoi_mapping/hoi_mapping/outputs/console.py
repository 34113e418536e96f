"""An episode's start or end, as a line for the terminal."""

from datetime import datetime

from hoi_mapping.records import Episode
from hoi_mapping.store.recordings import UNIX_TIMES_FROM_S
from hoi_perception.classes import describe
from hoi_perception.util.arrays import Floats


def episode_line(episode: Episode) -> str:
    activity = describe(episode.verb, episode.object)
    if episode.end_s is None:
        time_s, news = episode.start_s, f"starts {activity}"
    else:
        time_s = episode.end_s
        news = f"stops {activity} after {time_s - episode.start_s:.1f} s, score {episode.score:.2f}"
    return f"{_clock(time_s):>9}  person {episode.person} {news}{_place(episode.position_map)}"


def _clock(time_s: float) -> str:
    if time_s < UNIX_TIMES_FROM_S:
        return f"{time_s:.1f} s"
    return f"{datetime.fromtimestamp(time_s):%H:%M:%S}"


def _place(position_map: Floats | None) -> str:
    return "" if position_map is None else " at ({:.1f}, {:.1f}) m".format(*position_map)
