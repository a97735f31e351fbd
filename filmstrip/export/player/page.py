"""Write the page, with its pictures inside it."""

import base64
from pathlib import Path

from filmstrip.export.web_page import web_page
from filmstrip.results.summary import Pick, RunnerUp, Summary


def player_page(summary: Summary, title: str, video_address: str) -> bytes:
    def describe(frame: Pick | RunnerUp) -> dict[str, object]:
        return {
            "timeS": frame.time_s,
            "timecode": frame.timecode,
            "score": frame.score,
            "jpeg": base64.b64encode(frame.preview or b"").decode(),
        }

    picks = [
        describe(pick)
        | {"reasons": pick.reasons, "runnersUp": list(map(describe, pick.runners_up))}
        for pick in summary.frames
    ]
    width_px, height_px = summary.video.size_px
    data = {
        "title": title,
        "address": video_address,
        "shape": width_px / height_px,
        "startS": summary.video.container_start_s,
        "picks": picks,
    }
    return web_page(Path(__file__).with_name("player.html"), data)
