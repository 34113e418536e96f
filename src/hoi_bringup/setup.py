from pathlib import Path

from setuptools import find_packages, setup

NAME = "hoi_bringup"
SHARED = [path for top in ("launch", "config") for path in Path(top).rglob("*.*")]
NODES = (
    *("bag", "camera", "pose", "detection", "features", "classifier"),
    *("fusion", "recorder", "map", "markers", "robot", "ui"),
    *("replay", "simulated_robot", "narrator"),
)

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{path.parent}", [str(path)]) for path in SHARED if path.suffix != ".pyc"),
    ],
    entry_points={
        "console_scripts": [
            "hoi = hoi_bringup.cli:main",
            *(f"{name} = hoi_bringup.nodes.main:main" for name in ("nodes", *NODES)),
        ]
    },
)
