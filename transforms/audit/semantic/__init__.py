"""Functions that do the same in other words. This is the optional `semantic` extra."""

from dataclasses import dataclass

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Model:
    name: str = DEFAULT_MODEL  # on the hub, a folder, or at `url`
    url: str = ""  # of an OpenAI-compatible endpoint
