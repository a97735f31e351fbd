"""Read by mypy and never run. A needless ignore fails, so each marks a mistake that is caught."""

from typing import assert_type

import filmstrip


def calls(client: filmstrip.Client) -> None:
    assert_type(filmstrip.summarize("a.mp4", at_s=[1, 2.5], aspect="1:1"), filmstrip.Summary)
    filmstrip.sumarize("a.mp4")  # type: ignore[attr-defined]
    filmstrip.summarize("a.mp4", colums=3)  # type: ignore[call-arg]
    filmstrip.summarize("a.mp4", effort="most")  # type: ignore[arg-type]
    client.summarize("a.mp4", colums=3)  # type: ignore[call-arg]
    client.summarize("a.mp4", effort="most")  # type: ignore[arg-type]
    filmstrip.batch("in", "out", colums=3)  # type: ignore[call-arg]
    filmstrip.batch("in", "out", effort="most")  # type: ignore[arg-type]
    filmstrip.enhance("a.jpg", strenght=1)  # type: ignore[call-arg]
    filmstrip.enhance_all("in", "out", pad="yes")  # type: ignore[arg-type]
    filmstrip.cull("album", kep=2)  # type: ignore[call-arg]
    filmstrip.rank_series(["a.jpg"], modle="m")  # type: ignore[call-arg]
    filmstrip.score_photos(["a.jpg"], tag=["dog"])  # type: ignore[call-arg]
    client.enhance("a.jpg", strenght=1)  # type: ignore[call-arg]


def results(summary: filmstrip.Summary, report: filmstrip.BatchReport) -> None:
    assert_type(summary.frames[0].runners_up[0], filmstrip.RunnerUp)
    assert_type(summary.video, filmstrip.VideoInfo)
    assert_type(report.failures[0], filmstrip.Failure)
    assert_type(filmstrip.enhance("a.jpg").crop, filmstrip.CropBox | None)
    assert_type(filmstrip.cull("album").keepers[0].faces[0], filmstrip.ShownFace)
    print(summary.frames[0].time)  # type: ignore[attr-defined]


async def awaited_calls() -> None:
    filmstrip.AsyncClient(tokn="a")  # type: ignore[call-arg]
    async with filmstrip.AsyncClient("127.0.0.1:50051", timeout_s=5) as client:
        assert_type(await client.summarize("a.mp4", n=3, effort="fast"), filmstrip.Summary)
        assert_type(await client.rank_series(["a.jpg"], on_server=True), filmstrip.Ranking)
        await client.summarize("a.mp4", colums=3)  # type: ignore[call-arg]
        await client.summarize("a.mp4", effort="most")  # type: ignore[arg-type]
        await client.enhance("a.jpg", strenght=1)  # type: ignore[call-arg]
        await client.sumarize("a.mp4")  # type: ignore[attr-defined]
