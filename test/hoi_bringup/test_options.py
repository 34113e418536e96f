import pytest
import typer
from pydantic import Field
from typer.testing import CliRunner

from hoi_bringup.options import with_settings_as_options
from hoi_perception.settings import Settings
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import RelativePath


class Lamp(Settings):
    power_w: float = Field(default=5, gt=0, description="How bright.")
    blink: bool = Field(default=False, description="Blink.")
    warm: bool = Field(default=True, description="Warm light.")
    manual: RelativePath | None = Field(default=None, description="A file.")


def command(name: str, *, lamp: Lamp):
    print(name, lamp.power_w, lamp.blink, lamp.warm, *sorted(lamp.model_fields_set))


def output(*arguments):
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
