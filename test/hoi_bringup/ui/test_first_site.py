import cv2
import numpy as np
import pytest

from hoi_bringup.site import load_site
from hoi_bringup.ui.first_site import ensure_site
from hoi_perception.settings import SourceSettings
from hoi_perception.util.errors import UserError


def test_a_site_is_made_once_and_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site, photo = tmp_path / "room" / "site.yaml", "a: #1.png"
    with pytest.raises(UserError, match="no such file"):
        ensure_site(site, photo, SourceSettings())
    assert not site.exists()

    cv2.imwrite(photo, np.zeros((8, 8, 3), np.uint8))
    ensure_site(site, photo, SourceSettings())
    assert load_site(site).cameras["camera"].source == str(tmp_path / photo)
    site.write_text(edited := site.read_text() + "# Mine\n")
    for same in (None, photo, f"room/../{photo}"):
        ensure_site(site, same, SourceSettings())
    with pytest.raises(UserError, match="describes other cameras"):
        ensure_site(site, "/other/image_raw", SourceSettings())
    assert site.read_text() == edited
