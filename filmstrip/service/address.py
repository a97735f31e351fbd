"""HOST:PORT, and whether it stays on this machine."""

import ipaddress
from dataclasses import dataclass

from triage_model.errors import OptionError

DEFAULT_ADDRESS = "127.0.0.1:50051"


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        host, _, port = text.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and int(port) < 2**16):
            raise OptionError(
                f"the address is {text!r}; write it as HOST:PORT, such as {DEFAULT_ADDRESS}"
            )
        return cls(host, int(port))

    @property
    def bare_host(self) -> str:
        """Without the brackets around an IPv6 address."""
        return self.host.strip("[]")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.bare_host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
