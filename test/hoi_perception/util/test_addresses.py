import pytest

from hoi_perception.util.addresses import name_of, redact_secrets

URLS = {
    "rtsp://admin:hunter2@door/live": "rtsp://***@door/***",
    "rtsp://admin:p@hunter2@door:554": "rtsp://***@door:554",
    "http://door/video.cgi?loginuse=admin&loginpas=hunter2": "http://door/***",
    "rtsp://door/user=admin_x=hunter2_channel=1": "rtsp://door/***",
    "rtsps://[fe80::1]:7441/hunter2": "rtsps://[fe80::1]:7441/***",
    "srt://10.0.0.2:9000?p=hunter2": "srt://10.0.0.2:9000?***",
    "udp://239.0.0.1:1234": "udp://239.0.0.1:1234",
    # Any part of these could be the secret.
    "http://door/video?p=x@hunter2": "http://***",
    "rtsp://admin:p@hunter/2@door/live": "rtsp://***",
    "rtsp://admin:hunter2": "rtsp://***",
}


@pytest.mark.parametrize(("url", "shown"), URLS.items())
def test_only_the_scheme_host_and_port_are_shown(url, shown):
    assert name_of(url) == redact_secrets(url) == redact_secrets(shown) == shown
    assert redact_secrets(f"no {url!r}: it is off") == f"no {shown!r}: it is off"
    assert redact_secrets(f"{shown} is off; so is {shown}") == f"{shown} is off; so is {shown}"


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://admin:my hunter2@door/live",
        "rtsp://the admin@door/hunter2",
        "http://door/video?p=my hunter2",
        "/site/rtsp:/admin:hunter2@door/live: no such file",
        "rtsp:/door/hunter2: no such file",
        "write 'source=rtsp://door/hunter2' as ARGUMENT:=VALUE",
        "admin:hunter2@door/live",
        "door:554/hunter2",
        "192.168.0.2/hunter2",
        "/site/door/video.cgi?p=hunter2",
    ],
)
def test_a_url_with_spaces_or_a_mistake_is_masked_too(text):
    assert "door" in (shown := redact_secrets(text)) or "192.168.0.2" in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize(
    "text", ["source:=/camera/image_raw", "/data/12:30/a.mp4", "12:30/a.mp4", "did you mean 'a'?"]
)
def test_other_text_is_kept(text):
    assert redact_secrets(text) == text
