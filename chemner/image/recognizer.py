"""The public way to read drawings."""

from collections.abc import Iterable, Iterator

from chemner.errors import InputError
from chemner.image.geometry import Ink
from chemner.image.graph import GraphEngine, Reread
from chemner.image.image2smiles import Image2SmilesReader
from chemner.image.loading import ImageSource, load_ink
from chemner.model_folder import ModelFolder, ModelName, loaded_once
from chemner.results import Structure
from chemner.runtime import OnError, core_count, map_lazily, positive


class Recognizer:
    """Reads structure drawings. One object may serve several threads."""

    def __init__(
        self,
        model: ModelName = "graph",
        *,
        threads: int | None = None,
        device: str = "cpu",
        batch_size: int = 2,
    ) -> None:
        self._threads = positive("threads", core_count() if threads is None else threads)
        self._batch_size = positive("batch_size", batch_size)
        folder = ModelFolder.from_name(model, task="images")
        self._reread: Reread = lambda _, found: found.structure
        with folder.trusting_record():
            if folder.architecture == "image2smiles":
                self._reread = Image2SmilesReader(folder, device=device).read
                folder = ModelFolder.from_name("graph", task="images")
            elif folder.architecture != "graph":
                raise folder.unknown()
            self._engine = GraphEngine(folder, device=device)

    def recognize(self, image: ImageSource) -> Structure | None:
        return self.recognize_ink(load_ink(image))

    def recognize_ink(self, ink: Ink) -> Structure | None:
        found = self._engine.recognize(ink)
        return self._reread(ink, found) if found else None

    def recognize_many(
        self, images: Iterable[ImageSource], *, on_error: OnError = "raise"
    ) -> Iterator[Structure | InputError | None]:
        return map_lazily(
            self.recognize,
            images,
            threads=self._threads,
            batch_size=self._batch_size,
            on_error=on_error,
        )

    def find(self, image: ImageSource) -> list[Structure]:
        return self.find_in_ink(load_ink(image))

    def find_in_ink(self, ink: Ink) -> list[Structure]:
        return self._engine.find(ink, self._reread)


shared_recognizer = loaded_once(Recognizer)


def recognize_image(image: ImageSource, *, model: ModelName = "graph") -> Structure | None:
    """Read the drawing in an image. Give None where it holds no drawing."""
    return shared_recognizer(model).recognize(image)


def recognize_images(
    images: Iterable[ImageSource], *, model: ModelName = "graph", on_error: OnError = "raise"
) -> Iterator[Structure | InputError | None]:
    """Lazily read one drawing from each image, in order."""
    return shared_recognizer(model).recognize_many(images, on_error=on_error)


def find_structures(image: ImageSource, *, model: ModelName = "graph") -> list[Structure]:
    """Read every drawing in a figure or on a page."""
    return shared_recognizer(model).find(image)
