"""The sets of features that the experiments compare."""

from dataclasses import replace

from hoi_perception.training.recipes import GEOMETRY, PAPER, WITH_APPEARANCE, Recipe

METHODS = {"paper's features": PAPER, "our geometry": GEOMETRY, "ours": WITH_APPEARANCE}


def paper_without(*variables: str) -> Recipe:
    def kept(spreads: dict[str, float]) -> dict[str, float]:
        return {name: spread for name, spread in spreads.items() if name not in variables}

    return replace(PAPER, interactions=kept(PAPER.interactions), posture=kept(PAPER.posture))
