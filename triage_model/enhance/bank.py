"""The analogy bank: descriptors of worse photos, and the changes that improved them. No pixels."""

import functools
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import NO_CHANGE
from triage_model.errors import InputError, MissingInputError
from triage_model.pictures import Floats

FORMAT_VERSION = 1
SHIPPED_BANK = Path(__file__).with_name("default.bank")

# Of the histogram itself, beside the change that it is expected to need.
_HISTOGRAM_WEIGHT = 0.3
_MAX_ASPECT_RATIO = 1.2


@dataclass(frozen=True)
class Bank:
    """Colour pairs are found by their histogram and by the change that photos like them need.

    A linear map predicts that need from the histogram and the embedding. A second map does so
    from the histogram alone, which keeps a bank usable with any other model.
    """

    model_fingerprint: str
    histograms: Floats
    grades: Floats
    need_map: Floats
    needs: Floats
    plain_need_map: Floats
    layouts: Floats
    aspects: Floats
    crops: Floats

    def nearest_grades(
        self, histogram: Floats, embedding: Floats, model_fingerprint: str, count: int
    ) -> Floats:
        if model_fingerprint == self.model_fingerprint:
            gaps = self.needs - np.concatenate([histogram, embedding, [1]]) @ self.need_map
        else:
            gaps = (self.histograms - histogram) @ self.plain_need_map[:-1]
        gaps = np.hstack([gaps, _HISTOGRAM_WEIGHT * (self.histograms - histogram)])
        return np.asarray(self.grades[_nearest(gaps, count)], np.float32)

    def nearest_crops(self, layout: Floats, aspect: float, count: int) -> list[Crop]:
        """Among photos of like shape."""
        alike = np.flatnonzero(np.abs(np.log(self.aspects / aspect)) <= np.log(_MAX_ASPECT_RATIO))
        if not len(alike):
            return []
        rows = alike[_nearest(self.layouts[alike] - layout, count)]
        return [Crop(*values) for values in self.crops[rows].tolist()]

    def write(self, file: BinaryIO) -> None:
        """As a NumPy archive. Descriptors and grades need no more than half precision."""
        halved = ("histograms", "grades", "needs", "layouts")
        arrays = vars(self) | {name: getattr(self, name).astype(np.float16) for name in halved}
        np.savez_compressed(file, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)


def read_bank(path: str | os.PathLike[str] | None = None) -> Bank:
    """The bank in `path`, or the shipped one, loaded once."""
    path = Path(path or SHIPPED_BANK)
    try:
        status = path.stat()
    except OSError as error:
        raise MissingInputError(f"{path}: cannot be read: {error.strerror}") from error
    return _read_bank(path.absolute(), status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=4)
def _read_bank(path: Path, _modified_ns: int, _size_bytes: int) -> Bank:
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
        if (version := int(arrays.pop("format_version"))) != FORMAT_VERSION:
            raise InputError(
                f"{path}: has bank format {version}, "
                f"and this Filmstrip reads {FORMAT_VERSION}: upgrade Filmstrip"
            )
        fingerprint = str(arrays.pop("model_fingerprint"))
        bank = Bank(fingerprint, **{name: a.astype(np.float32) for name, a in arrays.items()})
        if bank.grades.shape != (len(bank.histograms), len(NO_CHANGE)):
            raise ValueError
        return bank
    except (
        OSError,
        EOFError,
        ValueError,
        KeyError,
        TypeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path}: is not a bank made by `filmstrip model bank`") from error


def _nearest(gaps: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(np.einsum("ij,ij->i", gaps, gaps), kind="stable")[:count]
