"""Writes small wheels, for tests that run the real pip with no index."""

import zipfile


def write_wheel(folder, name, version, files, tag="py3-none-any"):
    path = folder / f"{name}-{version}-{tag}.whl"
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in files.items():
            archive.writestr(member, content)
        for member, content in metadata.items():
            archive.writestr(f"{name}-{version}.dist-info/{member}", content)
    return path
