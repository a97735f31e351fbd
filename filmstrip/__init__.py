"""Filmstrip picks the best frame in each window of a video, and the best photo of a series."""

import importlib
from typing import TYPE_CHECKING

from filmstrip.results.culling import CulledPhoto, CulledSeries, Culling, ShownFace
from filmstrip.results.enhancement import CropBox, EnhancedPhoto, Enhancement, Enhancements
from filmstrip.results.library import BatchReport, Failure
from filmstrip.results.photos import RankedPhoto, Ranking, ScoredPhoto, Scores
from filmstrip.results.summary import Pick, RunnerUp, StripLayout, Summary, Thumbnail, VideoInfo
from triage_model.errors import (
    FilmstripError,
    InputError,
    LimitError,
    MissingInputError,
    OptionError,
    OutputError,
    ServerError,
    SetupError,
)

if TYPE_CHECKING:
    from filmstrip.jobs.batch.job import batch
    from filmstrip.jobs.cull.job import cull
    from filmstrip.jobs.enhance.job import enhance
    from filmstrip.jobs.enhance.many import enhance_all
    from filmstrip.jobs.rank import rank_series
    from filmstrip.jobs.score import score_photos
    from filmstrip.jobs.summarize.job import summarize
    from filmstrip.service.async_client import AsyncClient
    from filmstrip.service.client import Client

__version__ = "0.1.0"
__all__ = [
    "AsyncClient",
    "BatchReport",
    "Client",
    "CropBox",
    "CulledPhoto",
    "CulledSeries",
    "Culling",
    "EnhancedPhoto",
    "Enhancement",
    "Enhancements",
    "Failure",
    "FilmstripError",
    "InputError",
    "LimitError",
    "MissingInputError",
    "OptionError",
    "OutputError",
    "Pick",
    "RankedPhoto",
    "Ranking",
    "RunnerUp",
    "ScoredPhoto",
    "Scores",
    "ServerError",
    "SetupError",
    "ShownFace",
    "StripLayout",
    "Summary",
    "Thumbnail",
    "VideoInfo",
    "batch",
    "cull",
    "enhance",
    "enhance_all",
    "rank_series",
    "score_photos",
    "summarize",
]

# Jobs load on first use, so that each pays only for its own libraries.
_JOB_MODULES = {
    "AsyncClient": "filmstrip.service.async_client",
    "Client": "filmstrip.service.client",
    "batch": "filmstrip.jobs.batch.job",
    "cull": "filmstrip.jobs.cull.job",
    "enhance": "filmstrip.jobs.enhance.job",
    "enhance_all": "filmstrip.jobs.enhance.many",
    "score_photos": "filmstrip.jobs.score",
    "rank_series": "filmstrip.jobs.rank",
    "summarize": "filmstrip.jobs.summarize.job",
}


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _JOB_MODULES:
            raise AttributeError(f"module 'filmstrip' has no attribute {name!r}")
        return getattr(importlib.import_module(_JOB_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
