import time

import pytest
import typer
from pydantic import Field
from typer.testing import CliRunner

from hoi_bringup.options import PeriodOptions, with_settings_as_options
from hoi_perception.settings import Settings, ViewSettings
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import RelativePath


class Lamp(Settings):
    power_w: float = Field(default=5, gt=0, description="How bright.")
    blink: bool = Field(default=False, description="Blink.")
    warm: bool = Field(default=True, description="Warm light.")
    manual: RelativePath | None = Field(default=None, description="A file.")


def command(name: str, *, lamp: Lamp):
    print(name, lamp.power_w, lamp.blink, lamp.warm, *sorted(lamp.model_fields_set))


def output(*arguments, command=command):
    app = typer.Typer(rich_markup_mode=None)
    app.command()(with_settings_as_options(command))
    return " ".join(CliRunner().invoke(app, arguments, catch_exceptions=False).output.split())


def test_only_given_options_count_as_set():
    assert output("a") == "a 5 False True"
    assert output("a", "--power-w", "2", "--blink") == "a 2.0 True True blink power_w"
    assert output("a", "--no-warm") == "a 5 False False warm"


def test_a_path_that_a_site_file_would_locate_is_taken_as_given():
    assert output("a", "--manual", "lamp.pdf") == "a 5 False True manual"


def test_help_and_bounds_come_from_the_model():
    assert "How bright. [default: 5]" in output("--help")
    with pytest.raises(UserError, match="--power-w: Input should be greater than 0"):
        output("a", "--power-w", "0")


def test_polygons_are_written_as_corners():
    def show(*, view: ViewSettings):
        print(view.rotate, [len(polygon) for polygon in view.ignore], view.ignore[0][2])

    polygons = "--ignore", "0,0 9,0 9, 4.5", "--ignore", "1,1 2,1 2,2 1,2"
    assert output("--rotate", "-90", *polygons, command=show) == "270 [3, 4] (9.0, 4.5)"
    with pytest.raises(UserError, match="--ignore: write three or more corners"):
        output("--ignore", "0,0,9,9", command=show)


@pytest.mark.parametrize(
    ("age", "hours"), [("30min", 0.5), ("1.5h", 1.5), ("7d", 168), ("2w", 336)]
)
def test_a_period_may_start_at_an_age(age, hours):
    since_s = PeriodOptions(since=age).period().since_s
    assert time.time() - since_s == pytest.approx(hours * 3600, abs=60)


class Menu(Settings):
    dishes: tuple[str, ...] = Field(default=(), description="What to cook.")
    prices: dict[str, float] = Field(default={}, description="What it costs.")


def test_names_and_named_values_may_be_repeated():
    def show(*, menu: Menu):
        print(menu.dishes, menu.prices, sorted(menu.model_fields_set))

    assert output(command=show) == "() {} []"
    given = "--dishes", "soup, rice", "--dishes", "hot dog", "--prices", "hot dog=2.5"
    assert output(*given, command=show).startswith("('soup', 'rice', 'hot dog') {'hot dog': 2.5}")
    assert "default" not in output("--help", command=show)
    with pytest.raises(UserError, match="--prices: write NAME=VALUE"):
        output("--prices", "2.5", command=show)
