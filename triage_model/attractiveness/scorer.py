"""A fitted attractiveness model: two linear SVMs, stored as one JSON file."""

import base64
import dataclasses
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from triage_model.attractiveness.descriptor import DescriptorNetwork
from triage_model.errors import InputError
from triage_model.pictures import Floats

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Sample:
    """What is known about one photo."""

    visual: dict[str, float]
    tags: tuple[str, ...]
    embedding: Floats


def tag_words(tags: Iterable[str]) -> tuple[str, ...]:
    """Lower-case words, so that `Golden Gate`, `golden;gate` and `#golden #gate` all match."""
    return tuple(word for tag in tags for word in re.findall(r"\w+", tag.casefold()))


@dataclass(frozen=True)
class Vectoriser:
    """Turns samples into rows: standardised visual features, tf-idf, the standardised embedding.

    A block that is not in use is empty.
    """

    visual_mean: list[float]
    visual_scale: list[float]
    inverse_frequencies: dict[str, float]
    embedding_mean: list[float]
    embedding_scale: list[float]

    def dense(self, samples: Sequence[Sample]) -> np.ndarray:
        blocks = [np.empty((len(samples), 0))]
        if self.visual_mean:
            blocks.append(
                (np.array([list(s.visual.values()) for s in samples]) - self.visual_mean)
                * self.visual_scale
            )
        if self.embedding_mean:
            blocks.append(
                (np.array([s.embedding for s in samples]) - self.embedding_mean)
                * self.embedding_scale
            )
        return np.hstack(blocks)

    def tag_weights(self, sample: Sample) -> dict[str, float]:
        known = self.inverse_frequencies
        weights = {
            word: count * known[word]
            for word, count in Counter(sample.tags).items()
            if word in known
        }
        length = float(np.linalg.norm(list(weights.values())))
        return {word: weight / length for word, weight in weights.items()}


@dataclass(frozen=True)
class Plane:
    dense_weights: list[float]
    tag_weights: dict[str, float]
    intercept: float

    def value(self, vectoriser: Vectoriser, sample: Sample) -> float:
        from_tags = sum(
            self.tag_weights[word] * weight
            for word, weight in vectoriser.tag_weights(sample).items()
        )
        return float(
            vectoriser.dense([sample])[0] @ self.dense_weights + from_tags + self.intercept
        )


@dataclass(frozen=True)
class Scorer:
    vectoriser: Vectoriser
    classifier: Plane
    """Positive for a photo that should reach `threshold` favourites."""
    regressor: Plane
    """Predicts log(1 + favourites), because counts have a long tail."""
    threshold: float
    model_fingerprint: str | None
    """Of the descriptor that this was fitted on, if it uses one."""
    network: DescriptorNetwork | None = None
    """Gives that descriptor, whatever model is in use. Format 1 has none."""

    def favourites(self, sample: Sample) -> float:
        return float(np.expm1(self.regressor.value(self.vectoriser, sample)))

    def is_attractive(self, sample: Sample) -> bool:
        return self.classifier.value(self.vectoriser, sample) > 0

    def to_json(self) -> str:
        network = self.network and {
            "encoder": self.network.encoder_name,
            "onnx_base64": base64.b64encode(self.network.graph).decode(),
        }
        stored = dataclasses.asdict(self) | {"network": network}
        return json.dumps({"format_version": FORMAT_VERSION} | stored)


def read_scorer(path: Path) -> Scorer:
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path}: has scorer format {version}, "
                f"and this Filmstrip reads up to {FORMAT_VERSION}: upgrade Filmstrip"
            )
        network = stored["network"] if version > 1 else None
        return Scorer(
            Vectoriser(**stored["vectoriser"]),
            Plane(**stored["classifier"]),
            Plane(**stored["regressor"]),
            stored["threshold"],
            stored["model_fingerprint"],
            DescriptorNetwork(network["encoder"], base64.b64decode(network["onnx_base64"]), path)
            if network
            else None,
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: is not a scorer made by `filmstrip model attractiveness`"
        ) from error
