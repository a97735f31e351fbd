"""Results as JSON. Programs depend on these field names."""

import dataclasses
import json

from filmstrip.results.culling import Culling
from filmstrip.results.enhancement import Enhancement
from filmstrip.results.library import BatchReport
from filmstrip.results.photos import Ranking, Scores
from filmstrip.results.summary import Summary


def summary_json(summary: Summary) -> str:
    frames = [
        {
            "time_s": pick.time_s,
            "timecode": pick.timecode,
            "window_start_s": pick.window_start_s,
            "window_end_s": pick.window_end_s,
            "candidate_count": pick.candidate_count,
            "score": pick.score,
            "reasons": pick.reasons,
            "enhancements": pick.enhancements,
            "path": None if pick.path is None else str(pick.path),
            "paths": list(map(str, pick.paths)),
            "rank": pick.rank,
        }
        for pick in summary.frames
    ]
    return json.dumps({"frames": frames, "warnings": summary.warnings}, indent=2) + "\n"


def result_json(result: Ranking | Scores | Culling | BatchReport) -> str:
    return json.dumps(dataclasses.asdict(result), indent=2, default=str) + "\n"


def enhancement_json(enhancement: Enhancement, path: str) -> str:
    fields = dataclasses.asdict(enhancement)
    del fields["data"], fields["comparison"]
    return (
        json.dumps({"path": path, "changed": bool(enhancement.changes)} | fields, indent=2) + "\n"
    )
