"""Output files. They appear whole or not at all, and replace only what Filmstrip made."""

import contextlib
import os
import platform
import stat
import tempfile
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from filmstrip.disk.files import real_path, refuse_url
from filmstrip.disk.provenance import Origin, is_ours, remember
from triage_model.errors import OptionError, OutputError

_ABANDONED_AFTER_S = 24 * 3600


def check_extension(path: Path, extensions: Collection[str]) -> None:
    refuse_url(path)
    if path.suffix.lower() not in extensions:
        raise OptionError(f"{path}: unknown output format; end the name in {', '.join(extensions)}")


def check_can_fill(folder: Path) -> None:
    """Before slow work whose files will go into `folder`, which need not exist yet."""
    with writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def check_replaceable(path: Path) -> None:
    """The rule: an empty file and Filmstrip's own unedited output may be lost, and nothing else."""
    with writing(path):
        if path.is_file() and path.stat().st_size and not is_ours(path):
            raise name_taken(path)


def name_taken(name: object) -> OutputError:
    return OutputError(f"{name}: already exists, and may be somebody's work; --force replaces it")


class Outputs:
    """The files of one job. They take their names together, when the `with` block ends well.

    Args:
        inputs: Never written to. No output is more readable than any of them.
        force: Replace files whoever made them.
        disposable: Whether later jobs may replace these files unasked. Photos are not disposable.
        origin: The input that the files are remembered to come from.
    """

    def __init__(
        self,
        inputs: Iterable[Path] = (),
        *,
        force: bool = False,
        disposable: bool = True,
        origin: Origin | None = None,
    ) -> None:
        self._inputs = list(inputs)
        self._force, self._origin = force, origin
        self._disposable = disposable
        self._staged: dict[Path, Path] = {}
        self._written: dict[Path, None] = {}
        self._retired: list[Path] = []
        self._new_folders: list[Path] = []

    def __enter__(self) -> Self:
        return self

    @property
    def written(self) -> Collection[Path]:
        return self._written.keys()

    def check(self, path: Path) -> None:
        """Refuse a name that may not be written to."""
        with writing(path):
            try:
                status = path.stat()
            except FileNotFoundError:
                return
            if not stat.S_ISREG(status.st_mode):
                raise OutputError(f"{path}: exists and is not a file")
            if not os.access(path, os.W_OK):
                raise OutputError(f"{path}: is read-only")
            if self._is_input(path):
                raise OutputError(f"{path}: is an input, and inputs are never overwritten")
        if not self._force:
            check_replaceable(path)

    def prepare(self, path: Path) -> None:
        """Make the folder for `path` and check that it can be written, before any slow work."""
        if path in self._staged:
            return
        self.check(path)
        with writing(path):
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    self._new_folders.append(folder)
            name = f".filmstrip-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.part"
            self._staged[path] = real_path(path).with_name(name)
            self._staged[path].touch(exist_ok=False)

    @contextlib.contextmanager
    def open(self, path: Path, *, private_as: Iterable[Path] | None = None) -> Iterator[BinaryIO]:
        """The file is no more readable than any of `private_as`, which defaults to the inputs."""
        self.prepare(path)
        staged, is_replacing = self._staged[path], path.exists()
        with writing(path):
            status = staged.stat()
            mode = stat.S_IMODE((path.stat() if is_replacing else status).st_mode)
            for source in self._inputs if private_as is None else private_as:
                mode &= _allowed_mode(source, status.st_gid)
            # Made anew, since whoever had opened it while it was empty could go on reading.
            staged.unlink()
            with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                if is_replacing:
                    with contextlib.suppress(OSError):  # Some file systems have no modes.
                        staged.chmod(mode)
                    # Otherwise a power cut could cost both the old file and the new.
                    file.flush()
                    os.fsync(file.fileno())
        self._written[path] = None

    def write(self, path: Path, data: bytes, *, private_as: Iterable[Path] | None = None) -> None:
        with self.open(path, private_as=private_as) as file:
            file.write(data)

    def retire(self, paths: Iterable[Path]) -> None:
        """At the end, remove those that are ours and unedited, unless they were written anew."""
        self._retired += paths

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        try:
            if kind is None:
                self._commit()
        finally:
            for staged in self._staged.values():
                with contextlib.suppress(OSError):
                    staged.unlink()
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):
                    folder.rmdir()

    def _commit(self) -> None:
        for path in self._written:
            self.check(path)  # A file can be saved under the name while the job runs.
        if self._disposable:
            remember((self._staged[path] for path in self._written), self._origin)
        # These go first: where case is ignored, one could be a new file by another spelling.
        for path in self._retired:
            if path not in self._written and is_ours(path) and not self._is_input(path):
                with contextlib.suppress(OSError):
                    path.unlink()
        for path in self._written:
            with writing(path):
                self._staged[path].replace(real_path(path))

    def _is_input(self, path: Path) -> bool:
        return any(source.exists() and path.samefile(source) for source in self._inputs)


def _allowed_mode(source: Path, group_id: int) -> int:
    """The permissions that show a file of this group to nobody who cannot read `source`."""
    try:
        status = source.stat()
    except OSError:
        return 0o777
    if status.st_mode & stat.S_IROTH:
        return 0o777
    return 0o770 if status.st_mode & stat.S_IRGRP and status.st_gid == group_id else 0o700


def remove_unfinished(folder: Path) -> None:
    """What killed processes left. A process on another machine gets a day to finish."""
    for path in folder.glob(".filmstrip-*.part"):
        with contextlib.suppress(OSError):
            if (
                _has_lost_its_process(path)
                or time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S
            ):
                path.unlink()


def _has_lost_its_process(unfinished: Path) -> bool:
    import psutil

    match unfinished.name.split("-"):
        case [_, machine, process_id, _] if machine == _machine() and process_id.isdecimal():
            try:
                return bool(psutil.Process(int(process_id)).status() == psutil.STATUS_ZOMBIE)
            except psutil.Error as error:
                return isinstance(error, psutil.NoSuchProcess)
    return False


def _machine() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def write_atomically(path: Path, data: bytes, *, private_as: Iterable[Path] = ()) -> None:
    """For a file that the caller has read and updated, so that replacing it loses nothing."""
    with Outputs(force=True, disposable=False) as outputs:
        outputs.write(path, data, private_as=private_as)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    refuse_url(path)
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
