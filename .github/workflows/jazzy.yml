# Follows docs/install.md on the official ROS 2 Jazzy image.
name: Jazzy

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DEBIAN_FRONTEND: noninteractive

jobs:
  workspace:
    name: A colcon workspace on ${{ matrix.machine }}
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 60
    container:
      image: ros:jazzy
      options: --shm-size=1g
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/hoi
      - name: Build
        run: |
          apt-get update
          apt-get install -y python3-venv ros-jazzy-cv-bridge \
            ros-jazzy-navigation2 ros-jazzy-nav2-bringup ros-jazzy-nav2-loopback-sim
          rosdep update --rosdistro jazzy
          source /opt/ros/jazzy/setup.bash
          rosdep install --from-paths src --ignore-src -y
          python3 -m venv --system-site-packages .venv
          .venv/bin/pip install ./src/hoi "numpy<2" "setuptools<80"
          .venv/bin/pip uninstall -y hoi
          .venv/bin/python -m colcon build --metas src/hoi/colcon.meta
      - name: Move the sources away
        run: |
          mv src/hoi/test tests
          mv src/hoi/config config  # The tests read the example office and the Nav2 overlay.
          rm -r src build
      - name: Launch, drive Nav2, and pass images to and from cv_bridge
        run: |
          source install/setup.bash
          export PYTHONPATH="$PWD/.venv/lib/python3.12/site-packages:$PYTHONPATH"
          ros2 run hoi_bringup hoi fetch
          ros2 run hoi_bringup hoi demo
          .venv/bin/python -c "import cv_bridge, launch_ros, nav2_common, nav2_loopback_sim"  # Else tests skip.
          PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/python -m pytest -ra \
            --import-mode=importlib --confcutdir=tests -o pythonpath="$PWD/tests/support" \
            tests/system/test_ros2_launch.py \
            tests/system/test_nav2.py \
            tests/system/test_cv_bridge_in_the_graph.py \
            tests/hoi_perception/sources/test_cv_bridge.py

  script:
    name: ./hoi in a sourced shell
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    container:
      image: ros:jazzy
      options: --shm-size=512m
    steps:
      - uses: actions/checkout@v4
      - run: |
          apt-get update
          apt-get install -y python3-venv
          source /opt/ros/jazzy/setup.bash
          ./hoi demo
          ./hoi exec ros2 launch hoi_bringup one_camera.launch.py --show-args
