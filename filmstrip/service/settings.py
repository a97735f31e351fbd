"""How a server is set up. Unsafe combinations are refused here."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from filmstrip.service.address import DEFAULT_ADDRESS, Address
from filmstrip.sources.url import AllowList
from triage_model.errors import OptionError


@dataclass(frozen=True)
class Limits:
    """Each is also an option of `filmstrip serve`."""

    upload_bytes: int = field(
        default=64 * 10**9, metadata={"help": "uploaded in one call, or fetched from one URL"}
    )
    calls_in_flight: int = field(default=128, metadata={"help": "uploading, queued or running"})
    idle_seconds: float = field(
        default=60, metadata={"help": "that a client may send or read nothing"}
    )
    call_seconds: float = field(default=3600, metadata={"help": "for a whole call"})
    stall_seconds: float = field(
        default=300, metadata={"help": "that a worker may give no sign of life"}
    )

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise OptionError(f"--max-{name.replace('_', '-')} is {value}; it must be over 0")


@dataclass(frozen=True, kw_only=True)
class Settings:
    listen: Address = field(default_factory=lambda: Address.parse(DEFAULT_ADDRESS))
    metrics: Address | None = None
    media_root: Path | None = None
    allowed_urls: tuple[str, ...] = ()
    tls_cert: Path | None = None
    tls_key: Path | None = None
    token: str | None = field(default=None, repr=False)
    open_to_anyone: bool = False
    worker_count: int | None = None
    drain_seconds: float = 25
    model: Path | None = None
    scorer: Path | None = None
    bank: Path | None = None
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise OptionError("--tls-cert and --tls-key go together")
        if not (self.listen.is_loopback or (self.tls_cert and self.token) or self.open_to_anyone):
            raise OptionError(
                f"{self.listen} can be reached from other machines: give --tls-cert, --tls-key "
                "and --token-file, or else --open-to-anyone"
            )
        if (
            self.metrics
            and not self.metrics.is_loopback
            and self.listen.is_loopback
            and not self.open_to_anyone
        ):
            raise OptionError(
                f"metrics at {self.metrics} can be read from other machines: add --open-to-anyone"
            )
        if self.media_root is not None and not self.media_root.is_dir():
            raise OptionError(f"--media-root is {self.media_root}, which is not a folder")
        AllowList(self.allowed_urls)
        if self.worker_count is not None and self.worker_count < 1:
            raise OptionError(f"--workers is {self.worker_count}; it must be 1 or more")
