"""One id for each person, whichever cameras see them."""

from collections.abc import Sequence

from hoi_mapping.fusion.durations import reaches
from hoi_mapping.fusion.matching import Matcher
from hoi_mapping.fusion.observations import CameraFrame, Observation
from hoi_mapping.fusion.tracks import Track

_MEMORY_S = 3.0
"""How long someone may be unseen by every camera and keep their id."""
_MAX_SKIPPED_IDS = 100


class Identities:
    def __init__(self, same_scene: bool, last_id: int = 0) -> None:
        self._same_scene = same_scene
        self._matcher = Matcher()
        self._tracks: list[Track] = []
        """Oldest first."""
        self._cameras: set[str] = set()
        self.last_id = last_id
        self._skipped_ids: list[int] = []
        """Below `last_id`, and never given."""

    @property
    def remembered_ids(self) -> frozenset[int]:
        """Of the people in view, and of those who may be hidden for a moment."""
        return frozenset(track.id for track in self._tracks)

    def update(self, frames: Sequence[CameraFrame], time_s: float) -> list[Track]:
        """The people in these frames, in the order of their ids."""
        self._cameras.update(frame.camera for frame in frames)
        alone = len(self._cameras) == 1
        self._follow_camera_ids(frames, time_s, alone)
        self._matcher.match(self._tracks, frames, time_s)
        if self._same_scene and not alone:
            self._join_main_people()
        present = [track for track in self._tracks if track.observations]
        for track in present:
            track.seen_s = max(
                observation.frame.time_s for observation in track.observations.values()
            )
            track.id = track.id or self._id_for(track, alone)
            for figure in track.members.values():
                figure.person_id = track.id
        self._tracks = [
            track
            for track in self._tracks
            if track.observations or (track.id and not reaches(time_s - track.seen_s, _MEMORY_S))
        ]
        return sorted(present, key=lambda track: track.id)

    def forget_camera(self, camera: str) -> None:
        """Whoever it shows next is someone new, unless another camera has seen them meanwhile."""
        self._tracks = [track for track in self._tracks if track.members.keys() != {camera}]
        for track in self._tracks:
            track.members.pop(camera, None)

    def forget_all(self) -> None:
        self._tracks = []

    def _id_for(self, track: Track, alone: bool) -> int:
        """The id that a camera knows them by from before, or one that nobody has had."""
        for figure in track.members.values():
            if figure.person_id and figure.person_id not in self.remembered_ids:
                return figure.person_id
        own_id = next(iter(track.observations.values())).person.body.id if alone else 0
        if own_id in self._skipped_ids:
            self._skipped_ids.remove(own_id)
            return own_id
        new_id = max(own_id, self.last_id + 1)
        self._skipped_ids += range(self.last_id + 1, new_id)[-_MAX_SKIPPED_IDS:]
        del self._skipped_ids[:-_MAX_SKIPPED_IDS]
        self.last_id = new_id
        return new_id

    def _follow_camera_ids(self, frames: Sequence[CameraFrame], time_s: float, alone: bool) -> None:
        owners = {}
        for track in self._tracks:
            track.observations = {}
            owners.update(dict.fromkeys(track.members.values(), track))
        for frame in frames:
            for row, person in enumerate(frame.people):
                owner = owners.get(frame.figures[row])
                if owner is None and (alone or frame.positions is None):
                    owner = Track(time_s)
                    self._tracks.append(owner)
                if owner is not None:
                    owner.join(Observation(frame, row, person))

    def _join_main_people(self) -> None:
        """Without camera poses, the main person of each camera is taken to be the same."""
        if all(track.has_position for track in self._tracks if track.observations):
            return
        main = [
            track
            for track in self._tracks
            if any(each.row == each.frame.main_row for each in track.observations.values())
        ]
        if sum(track.has_position for track in main) > 1:
            return
        for track in main[1:]:
            if main[0].observations.keys().isdisjoint(track.observations):
                main[0].merge(track)
