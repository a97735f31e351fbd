"""Results as JSON. Programs depend on these field names."""

import json

from filmstrip.results import Ranking, Scores, Summary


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
            "path": None if pick.path is None else str(pick.path),
        }
        for pick in summary.frames
    ]
    return json.dumps({"frames": frames, "warnings": summary.warnings}, indent=2) + "\n"


def photos_json(result: Ranking | Scores) -> str:
    photos = [vars(photo) | {"path": str(photo.path)} for photo in result.photos]
    return json.dumps({"photos": photos}, indent=2) + "\n"
