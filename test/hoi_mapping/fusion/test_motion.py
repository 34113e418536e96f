import numpy as np
import pytest

from simulated_room import Actor, Camera, looking


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("heading_rad", [0, 2, -1.2])
def test_velocity_and_heading(run, cameras, count, heading_rad):
    velocity = 0.8 * np.array([np.cos(heading_rad), np.sin(heading_rad), 0])
    for t in np.arange(0, 2.5, 0.1):
        actor = Actor(0, tuple(velocity[:2] * (t - 1)), heading_rad=heading_rad)
        (person,) = run.together(*(camera.view(t, [actor]) for camera in cameras[:count]))
    assert person.velocity_map == pytest.approx(velocity, abs=0.15)
    assert person.heading_rad == pytest.approx(heading_rad, abs=0.15)


@pytest.mark.parametrize(
    ("speed_m_s", "in_the_image", "in_the_room"),
    [(0, "walking", "standing"), (0.8, "standing", "walking"), (0, "sitting", "sitting")],
)
def test_a_moving_camera_goes_by_the_motion_in_the_room(run, speed_m_s, in_the_image, in_the_room):
    camera = Camera("robot", looking((0, 0, 1), (0, -3, 1.2)))
    for t in np.arange(0, 3, 0.1):
        camera.pose = looking((0.8 * t, 0, 1), (speed_m_s * t, -3, 1.2))
        run.together(camera.view(t, [Actor(0, (speed_m_s * t, 0), posture=in_the_image)]))
    assert {instant.people[0].posture for instant in run.instants[8:]} == {in_the_room}


def test_a_fixed_camera_may_see_someone_walk_on_the_spot(run, cameras):
    for t in np.arange(0, 1, 0.1):
        (person,) = run.together(cameras[0].view(t, [Actor(0, (0, 0), posture="walking")]))
    assert person.posture == "walking"
