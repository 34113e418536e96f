"""An episode's start or end, as a line for the terminal."""

from datetime import datetime

from hoi_mapping.records import Episode
from hoi_perception.overlay import describe

_UNIX_TIME_S = 1e8  # No recording lasts three years, so a later time is a date.


def episode_line(episode: Episode) -> str:
    activity = describe(episode.verb, episode.object)
    if episode.end_s is None:
        time_s, news = episode.start_s, f"starts {activity}"
    else:
        time_s = episode.end_s
        news = f"stops {activity} after {time_s - episode.start_s:.1f} s, score {episode.score:.2f}"
    when = (
        f"{datetime.fromtimestamp(time_s):%H:%M:%S}" if time_s > _UNIX_TIME_S else f"{time_s:.1f} s"
    )
    place = (
        ""
        if episode.position_map is None
        else " at ({:.1f}, {:.1f}) m".format(*episode.position_map)
    )
    return f"{when:>9}  person {episode.person} {news}{place}"
