"""One id for each person, whichever cameras see them."""

from collections.abc import Sequence

from hoi_mapping.fusion.matching import Matcher
from hoi_mapping.fusion.observations import Shot, Sighting
from hoi_mapping.fusion.tracks import Track

_MEMORY_S = 3.0
"""How long someone may be out of every camera's sight and keep their id."""


class Identities:
    def __init__(self, same_scene: bool) -> None:
        self._same_scene = same_scene
        self._matcher = Matcher()
        self._tracks: list[Track] = []
        """Oldest first."""
        self._cameras: set[str] = set()
        self._last_id = 0

    def update(self, shots: Sequence[Shot], time_s: float) -> list[Track]:
        """The people in these shots, in the order of their ids."""
        self._cameras.update(shot.camera for shot in shots)
        alone = len(self._cameras) == 1
        self._follow_camera_ids(shots, time_s, alone)
        self._matcher.match(self._tracks, shots, time_s)
        if self._same_scene and not alone:
            self._join_main_people()
        present = [track for track in self._tracks if track.sightings]
        for track in present:
            track.seen_s = max(sighting.shot.time_s for sighting in track.sightings.values())
            if not track.id:
                track.id = self._last_id = self._last_id + 1
        self._tracks = [
            track
            for track in self._tracks
            if track.sightings or (track.id and time_s - track.seen_s < _MEMORY_S)
        ]
        return sorted(present, key=lambda track: track.id)

    def forget_camera(self, camera: str) -> None:
        """Its ids may come back on other people."""
        for track in self._tracks:
            track.members.pop(camera, None)

    def forget_all(self) -> None:
        self._tracks = []

    def _follow_camera_ids(self, shots: Sequence[Shot], time_s: float, alone: bool) -> None:
        owners = {}
        for track in self._tracks:
            track.sightings = {}
            owners.update(dict.fromkeys(track.members.items(), track))
        for shot in shots:
            for row, person in enumerate(shot.people):
                owner = owners.get((shot.camera, person.body.id))
                if owner is None and (alone or shot.placement is None):
                    owner = Track(time_s, id=person.body.id if alone else 0)
                    self._last_id = max(self._last_id, owner.id)
                    self._tracks.append(owner)
                if owner is not None:
                    owner.join(Sighting(shot, row, person))

    def _join_main_people(self) -> None:
        """With no geometry to go by, the main person of each camera is taken to be the same."""
        if all(track.is_placed for track in self._tracks if track.sightings):
            return
        main = [
            track
            for track in self._tracks
            if any(each.row == each.shot.main_row for each in track.sightings.values())
        ]
        if sum(track.is_placed for track in main) > 1:
            return
        for track in main[1:]:
            if main[0].sightings.keys().isdisjoint(track.sightings):
                main[0].absorb(track)
