"""Smiles and closed eyes on faces that were not trained on, and blinks in video."""

import itertools
import json
from pathlib import Path

import av
import numpy as np
from PIL import ImageFilter, ImageOps

import filmstrip
from benchmarks.ablation import FACE_TERMS, without
from benchmarks.harness import print_table
from benchmarks.inputs import Inputs
from filmstrip.photos.parallel import map_photos
from scripts.judge.data import closed_eyed_faces, read_picture, read_rows
from triage_model.measure.faces.measure import Face, examine_faces

_BLINK_MARGINS_S = (0.2, 0.5, 1)
_SOFTENINGS_PX = (0.7, 1.6)


def report(inputs: Inputs, repeat_count: int) -> None:
    print_table("Faces that were not trained on", head_shots(inputs.footage.parent))
    for softening_px in _SOFTENINGS_PX:
        title = f"Picks with closed eyes, the open-eyed frames being softened by {softening_px} px"
        print_table(title, blinks(inputs, softening_px))


def head_shots(data: Path) -> list[list[object]]:
    """A face that is not found counts as not smiling, with its eyes open."""
    shots = read_rows(data / "faces/smiles.csv", "val")
    faces = map_photos(_main_face, [data / "faces" / shot["file"] for shot in shots])
    smiles = np.array([shot["smile"] == "1" for shot in shots])
    is_right = smiles == [bool(face and face.smiling >= 0.5) for face in faces]
    is_called_closed = np.array([bool(face and face.eyes_closed >= 0.5) for face in faces])
    turns = np.array([abs(float(shot["yaw_radians"])) for shot in shots])
    levels = np.array([_face_level(data / "faces" / shot["file"]) for shot in shots])
    dark, light = np.quantile(levels, (1 / 3, 2 / 3))
    groups = {
        "All head shots": np.ones(len(shots), bool),
        "Smiling": smiles,
        "Not smiling": ~smiles,
        "Turned by over 15 degrees": turns > np.radians(15),
        "The darkest third, by skin and light together": levels <= dark,
        "The lightest third": levels >= light,
    }
    closed = map_photos(_main_face, closed_eyed_faces(data, "val"))
    found = np.mean([bool(face and face.eyes_closed >= 0.5) for face in closed])
    return [
        ["Faces", "Count", "Smile right", "Called closed-eyed"],
        *(
            [
                name,
                rows.sum(),
                f"{is_right[rows].mean():.1%}",
                f"{is_called_closed[rows].mean():.1%}",
            ]
            for name, rows in groups.items()
        ),
        ["With closed eyes", len(closed), "", f"{found:.1%}"],
    ]


def _main_face(path: Path) -> Face | None:
    """The sets are cut close, so each gets the room around it that a photo would have."""
    picture = ImageOps.contain(read_picture(path), (200, 200))
    faces = examine_faces(ImageOps.expand(picture, 80, "grey"))
    return max(faces, key=lambda face: face.size_share, default=None)


def _face_level(path: Path) -> float:
    return float(np.asarray(read_picture(path).convert("L").resize((5, 5)))[2, 1:4].mean())


def blinks(inputs: Inputs, softening_px: float) -> list[list[object]]:
    """In short cuts centred on model-labelled blinks."""
    cuts = []
    for name, spans_s in json.loads((inputs.footage / "closed_eyes.json").read_text()).items():
        video = inputs.cache / f"softened-{softening_px}-{name}"
        if not video.exists():
            soften_open_eyes(inputs.footage / name, spans_s, softening_px, video)
        cuts += itertools.product([video], spans_s, _BLINK_MARGINS_S)

    def closed_count(**options: object) -> str:
        count = 0
        for video, (start_s, end_s), margin_s in cuts:
            bounds = {"start_s": start_s - margin_s, "end_s": end_s + margin_s}
            [pick] = filmstrip.summarize(video, **bounds, **options).frames
            count += start_s <= pick.time_s <= end_s
        return f"{count} of {len(cuts)}"

    rows: list[list[object]] = [["Ranking", "`-n 1`", "`--poster`"]]
    for name, terms in (("Filmstrip", ()), ("With no face terms", FACE_TERMS)):
        with without(*terms):
            rows.append([name, closed_count(n=1), closed_count(poster=True)])
    return rows


def soften_open_eyes(
    source: Path, closed_s: list[list[float]], radius_px: float, target: Path
) -> None:
    """So that sharpness favours the blink, which only the faces can then refuse."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with av.open(source) as video, av.open(target, "w") as copy:
        original = video.streams.video[0]
        options = {"crf": "16", "preset": "ultrafast", "g": "15"}
        stream = copy.add_stream("libx264", original.average_rate, options)
        stream.width, stream.height = original.width, original.height
        for frame in video.decode(original):
            picture = frame.to_image()
            if not any(start_s <= frame.time <= end_s for start_s, end_s in closed_s):
                picture = picture.filter(ImageFilter.GaussianBlur(radius_px))
            copy.mux(stream.encode(av.VideoFrame.from_image(picture)))
        copy.mux(stream.encode())
