"""Where the browser page is served. Options, launch arguments and parameters share these."""

from typing import Annotated

from pydantic import Field

from hoi_perception.settings import Settings

HOST, PORT = "127.0.0.1", 8420
Host = Annotated[
    str,
    Field(
        min_length=1,
        description="The page's address. Any but loopback, such as 0.0.0.0, needs the token that"
        " is printed.",
    ),
]
Port = Annotated[int, Field(ge=0, le=65535, description="The page's port. 0 picks a free one.")]


class ServerSettings(Settings):
    host: Host = HOST
    port: Port = PORT

    def as_launch_arguments(self) -> dict[str, str]:
        return {"ui": "true", "ui_host": self.host, "ui_port": str(self.port)}
