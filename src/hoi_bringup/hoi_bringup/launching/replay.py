"""The parameters of a site whose cameras are topics in one bag."""

from pathlib import Path

from hoi_bringup.launching.arguments import CommonArguments
from hoi_bringup.launching.parameters import Parameters, SiteParameters
from hoi_bringup.site import Site
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.sources.bags.reader import Bag
from hoi_perception.sources.bags.topics import CameraTopics, camera_topics
from hoi_perception.util.errors import UserError


class ReplayParameters(SiteParameters):
    def __init__(self, site: Site, arguments: CommonArguments, path: Path, prefix: str) -> None:
        """The bag's topics are played under the namespace `prefix`."""
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
        self._path, self._prefix = path, prefix
        self._topics: dict[str, CameraTopics] = {}
        played = {}
        with Bag(path) as bag:
            for name, camera in site.cameras.items():
                wanted = camera.source if camera.is_topic else camera.topic
                found = camera_topics(bag, camera.model_copy(update={"topic": wanted}))
                self._topics[name] = found
                played[name] = camera.model_copy(update={"source": self._as_played(found.image)})
        super().__init__(site.model_copy(update={"cameras": played}), arguments)
        if not self._as_overridden("bag", loop=arguments.loop)["loop"]:
            self.recordings = {name: (path, found.image) for name, found in self._topics.items()}

    def bag(self) -> Parameters:
        answers = {
            found.image: f"{camera_namespace(name)}/interactions"
            for name, found in self._topics.items()
        }
        return {"bag": self._path, "prefix": self._prefix, "answers": answers}

    def driver_topics(self, camera: str) -> dict[str, str]:
        found = self._topics[camera]
        topics = {
            "image": found.image,
            "camera_info": found.image_info,
            "depth_image": found.depth,
            "depth_info": found.depth_info,
        }
        return {name: self._as_played(topic) for name, topic in topics.items() if topic}

    def tf_topics(self) -> dict[str, str]:
        """The remappings that give a node the bag's TF, and not that of a live robot."""
        return {
            f"{namespace}/{name}": self._as_played(name)
            for namespace in ("", self._arguments.namespace)
            for name in ("tf", "tf_static")
        }

    def _as_played(self, topic: str) -> str:
        return f"{self._prefix}/{topic.lstrip('/')}"
