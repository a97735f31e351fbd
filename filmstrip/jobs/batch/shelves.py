"""Where one video's outputs lie: in a folder, or under a prefix in an object store."""

import contextlib
import functools
import hashlib
import itertools
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from filmstrip.disk.outputs import (
    check_can_fill,
    check_replaceable,
    name_taken,
    write_atomically,
    writing,
)
from filmstrip.disk.provenance import remember
from filmstrip.jobs.batch.record import Record, Stamp, record_name
from filmstrip.results.summary import Summary
from filmstrip.sources.url import Url, is_url
from triage_model.errors import InputError, MissingInputError, OptionError, OutputError

type Summarize = Callable[..., Summary]
"""Takes the keywords that say where the results go."""


class Shelf(ABC):
    """The files of the video called `name`, in one folder."""

    def __init__(self, name: str) -> None:
        self.name, self.record_name = name, record_name(name)

    @abstractmethod
    def place_of(self, name: str) -> Path | Url: ...

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def read_record(self) -> Record | None: ...

    @abstractmethod
    def write_record(self, record: Record) -> None: ...

    @abstractmethod
    def fill(
        self, summarize: Summarize, names: Sequence[str], frames: bool, force: bool, record: Record
    ) -> tuple[Summary, Record]:
        """Write the outputs, replacing only our own. `record` says that they are unfinished."""

    @abstractmethod
    def _move(self, name: str, folder_name: str) -> None: ...

    def is_finished(self, record: Record, stamp: Stamp) -> bool:
        return record.stamp == stamp and all(map(self.has, record.files))

    def set_aside(self, record: Record) -> Path | Url:
        """Move an earlier video's outputs into a folder of their own, where their links hold."""
        folders = (f"{self.name}.filmstrip-earlier-{number}" for number in itertools.count(1))
        folder = next(name for name in folders if not self.has(f"{name}/{self.record_name}"))
        # The record goes last, so that a run that is killed here goes on into the same folder.
        for name in filter(self.has, [*record.all_files, self.record_name]):
            self._move(name, folder)
        return self.place_of(folder)

    def adopt(self, record: Record) -> None:  # noqa: B027 (0.1.0 wrote only to folders)
        """Recognise the files of Filmstrip 0.1.0 as ours."""


def shelf_for(output: str, steps: Sequence[str], video: Path | None) -> Shelf:
    """`steps` are the folders under `output`, and then the video's name."""
    if is_url(output):
        return _StoreShelf(
            functools.reduce(Url.__truediv__, steps[:-1], store_url(output)), steps[-1]
        )
    return _FolderShelf(Path(output, *steps[:-1]), steps[-1], video)


def check_output(output: str) -> None:
    """Before any video is summarized in vain."""
    if not is_url(output):
        check_can_fill(Path(output))
        return
    from filmstrip.sources.stores import list_objects

    try:
        next(list_objects(prefix := store_url(output)), None)
    except MissingInputError:
        raise OutputError(f"{prefix}: cannot be written: there is no such bucket") from None
    except InputError:
        pass  # Credentials that may not list may yet write.


def store_url(output: str) -> Url:
    if (url := Url.parse(output)).is_web:
        raise OptionError(f"{url}: a batch writes to a folder, or to s3://, gs:// or az://")
    return url


class _FolderShelf(Shelf):
    def __init__(self, folder: Path, name: str, video: Path | None) -> None:
        super().__init__(name)
        self._folder, self._private_as = folder, [video] if video else []

    def place_of(self, name: str) -> Path:
        return self._folder / name

    def has(self, name: str) -> bool:
        return self.place_of(name).is_file()

    def read_record(self) -> Record | None:
        with contextlib.suppress(OSError):
            return Record.parse(self.place_of(self.record_name).read_bytes())
        return None

    def write_record(self, record: Record) -> None:
        path = self.place_of(self.record_name)
        write_atomically(path, record.to_bytes(), private_as=self._private_as)

    def fill(
        self, summarize: Summarize, names: Sequence[str], frames: bool, force: bool, record: Record
    ) -> tuple[Summary, Record]:
        with writing(path := self.place_of(self.record_name)):
            # A damaged record is ours to replace.
            if not force and path.is_file() and b'"format_version"' not in path.read_bytes():
                check_replaceable(path)
        with self._unfinished(record):
            summary = summarize(
                output=map(self.place_of, names),
                frames_dir=self._folder if frames else None,
                force=force,
            )
        return summary, structs.replace(record, files=[path.name for path in summary.files])

    def adopt(self, record: Record) -> None:
        """One that is newer than its record has been edited."""
        with writing(self._folder):
            recorded_ns = self.place_of(self.record_name).stat().st_mtime_ns
            paths = map(self.place_of, filter(self.has, record.files))
            remember([path for path in paths if path.stat().st_mtime_ns <= recorded_ns], None)

    @contextlib.contextmanager
    def _unfinished(self, record: Record) -> Iterator[None]:
        """So that a kill halfway cannot leave a mix of outputs looking finished."""
        if earlier := self.read_record():
            self.write_record(record)
        try:
            yield
        except Exception:  # Nothing was replaced.
            if earlier:
                self.write_record(earlier)
            raise

    def _move(self, name: str, folder_name: str) -> None:
        target = self._folder / folder_name / name
        check_replaceable(target)
        with writing(target):
            target.parent.mkdir(exist_ok=True)
            self.place_of(name).replace(target)


class _StoreShelf(Shelf):
    def __init__(self, prefix: Url, name: str) -> None:
        super().__init__(name)
        from filmstrip.sources import stores

        self._prefix, self._stores = prefix, stores

    def place_of(self, name: str) -> Url:
        return self._prefix / name

    def has(self, name: str) -> bool:
        return self._stores.has_object(self.place_of(name))

    def read_record(self) -> Record | None:
        return Record.parse(self._read(self.record_name))

    def write_record(self, record: Record) -> None:
        self._stores.write_object(self.place_of(self.record_name), record.to_bytes())

    def fill(
        self, summarize: Summarize, names: Sequence[str], frames: bool, force: bool, record: Record
    ) -> tuple[Summary, Record]:
        def check(names: Sequence[str]) -> None:
            for name in () if force else names:
                if not self._may_replace(name, record):
                    raise name_taken(self.place_of(name))

        check(names)
        with tempfile.TemporaryDirectory(prefix="filmstrip-") as folder:
            summary = summarize(encode=names, frames_dir=folder if frames else None)
            made = [*summary.encoded, *(path.name for path in summary.files)]

            def data_of(name: str) -> bytes:
                return summary.encoded.get(name) or Path(folder, name).read_bytes()

            check([name for name in made if name not in names])
            digests = dict.fromkeys([*record.digests, *(_digest(data_of(name)) for name in made)])
            self.write_record(structs.replace(record, digests=list(digests)))
            for name in made:
                self._stores.write_object(self.place_of(name), data_of(name))
        # Numbered files that a larger n left.
        for name in set(record.all_files).difference(made):
            if _kind(name) in map(_kind, made) and self._may_replace(name, record):
                self._stores.remove_object(self.place_of(name))
        picks = [
            replace(p, paths=tuple(Path(path.name) for path in p.paths)) for p in summary.frames
        ]
        return replace(summary, frames=tuple(picks)), structs.replace(
            record, files=made, digests=list(digests)
        )

    def _read(self, name: str) -> bytes | None:
        return self._stores.read_object(self.place_of(name))

    def _may_replace(self, name: str, record: Record) -> bool:
        return not (data := self._read(name)) or _digest(data) in record.digests

    def _move(self, name: str, folder_name: str) -> None:
        self._stores.write_object(self._prefix / folder_name / name, self._read(name) or b"")
        self._stores.remove_object(self.place_of(name))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _kind(name: str) -> str:
    """The same for all stills, and for all sheets of sprites."""
    return (
        re.sub(r"\d+(-\d+w)?\.\w+$", "", name) if re.search(r"filmstrip-(sheet)?\d", name) else name
    )
