"""Which of a person's scored classes are reported: the paper's equation 3 and its 80% rule."""

from collections.abc import Iterable

from hoi_perception.records import Interaction

SIMULTANEOUS_SCORE = 0.8


def reported(candidates: Iterable[Interaction], threshold: float) -> tuple[Interaction, ...]:
    """The best class if it reaches `threshold`, then any other above 80%."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    if not ranked or ranked[0].score < threshold:
        return ()
    return (ranked[0], *(other for other in ranked[1:] if other.score > SIMULTANEOUS_SCORE))
