"""Have two large models look at the training pictures. It needs the transformers library."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from scripts.judge import data as sets
from triage_model.pictures import COLOUR_DEVIATION, MEAN_COLOUR

_SIGLIP = "google/siglip2-base-patch16-224"

LOOKS = {
    "natural": (
        "a flattering portrait of a person with a natural smile, looking at the camera",
        "a good portrait photo of a relaxed, friendly person",
        "a portrait of a person with a calm, pleasant expression",
    ),
    "talking": (
        "a person caught in the middle of speaking, with the mouth open",
        "a person talking",
        "a person shouting",
    ),
    "grimacing": (
        "a person pulling a funny face",
        "a person grimacing with a disgusted expression",
        "a person pouting with pursed lips",
        "a person staring with wide, startled eyes",
        "an angry person frowning",
    ),
}


def batches(paths: Sequence[Path], side_px: int) -> Iterator[Tensor]:
    for some in itertools.batched(paths, 8, strict=False):
        size = (side_px, side_px)
        pictures = [sets.read_picture(path).resize(size, Image.Resampling.BICUBIC) for path in some]
        yield torch.tensor(np.stack(pictures)).float()


@torch.inference_mode()
def describe_patches(data: Path) -> dict[str, Tensor]:
    """DINOv2's class token, then its 16 by 16 patch tokens, for each photo by name."""
    paths = [
        *sets.masked_photos(data, "train"),
        *sets.masked_photos(data, "val"),
        *sets.rated_crops(data, "train"),
        *sets.sound_photos(data),
    ]
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    tokens = []
    for pixels in batches(paths, 224):
        planes = (pixels - torch.tensor(MEAN_COLOUR)) / torch.tensor(COLOUR_DEVIATION)
        tokens += model(planes.permute(0, 3, 1, 2)).last_hidden_state.half()
    return {path.name: one.clone() for path, one in zip(paths, tokens, strict=True)}


@torch.inference_mode()
def describe_faces(data: Path) -> Tensor:
    """SigLIP's embedding of some head shots. They are small, so 160 pixels suffice."""
    rows = sets.faces_for_teacher(data)
    model = AutoModel.from_pretrained(_SIGLIP).eval().vision_model
    outputs = [
        model(pixels.permute(0, 3, 1, 2) / 127.5 - 1, interpolate_pos_encoding=True).pooler_output
        for pixels in batches([data / "faces" / row["file"] for row in rows], 160)
    ]
    return torch.cat(outputs)


@torch.inference_mode()
def describe_looks() -> dict[str, Tensor]:
    model = AutoModel.from_pretrained(_SIGLIP).eval().text_model
    tokenise = AutoTokenizer.from_pretrained(_SIGLIP)
    padding = {"padding": "max_length", "max_length": 64, "return_tensors": "pt"}
    return {
        look: model(**tokenise(list(prompts), **padding)).pooler_output
        for look, prompts in LOOKS.items()
    }


if __name__ == "__main__":
    data, work = sets.parse_folders(__doc__)
    torch.save(describe_patches(data), work / "tokens.pt")
    torch.save(describe_faces(data), work / "siglip.pt")
    torch.save(describe_looks(), work / "looks.pt")
