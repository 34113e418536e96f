import re
from pathlib import Path

from hoi_bringup.commands.fetch import EVERY_ASSET


def test_every_pinned_file_is_fetched_ahead():
    sources = Path(__file__).parents[3].glob("src/*/hoi_*/**/*.py")
    pinned = {
        each for path in sources for each in re.findall(r'"([0-9a-f]{64})"', path.read_text())
    }
    assert pinned == {asset.sha256 for asset in EVERY_ASSET}
