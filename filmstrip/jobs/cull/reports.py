"""Write a culling as the viewer, JSON or CSV."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from filmstrip.disk.outputs import Outputs, check_extension
from filmstrip.export.json_report import result_json
from filmstrip.export.spreadsheet import culling_csv
from filmstrip.export.viewer.page import Artwork, write_viewer
from filmstrip.jobs.cull.cache import SurveyCache
from filmstrip.jobs.cull.surveying import Album
from filmstrip.photos.choices import Decision
from filmstrip.results.culling import Culling

_EXTENSIONS = (".html", ".json", ".csv")


class Reports:
    """Made before the work, so that a file that cannot be written is refused at once."""

    def __init__(self, paths: Sequence[Path], outputs: Outputs) -> None:
        self._paths, self._outputs = paths, outputs
        for path in paths:
            check_extension(path, _EXTENSIONS)
            outputs.prepare(path)

    def write(
        self, culling: Culling, album: Album, decisions: Mapping[Path, Decision], store: SurveyCache
    ) -> None:
        def artwork_of(path: Path) -> Artwork:
            key, survey = album.photos[path].key, album.photos[path].survey
            pictures = key, survey.picture_names, store.part
            return Artwork(*pictures, survey.identity, survey.size_px, decisions.get(path))

        for path in self._paths:
            match path.suffix.lower():
                case ".html":
                    content = write_viewer(culling, artwork_of, path)
                case ".csv":
                    content = culling_csv(culling)
                case _:
                    content = result_json(culling).encode()
            self._outputs.write(path, content, private_as=[album.folder])
