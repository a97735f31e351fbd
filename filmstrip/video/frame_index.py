"""When each frame is shown, how large it is, and where decoding can start."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.int64]

UNKNOWN_POSITION = -1


@dataclass(frozen=True)
class Keyframes:
    """The places where decoding can start, in order."""

    pts: Integers
    byte_positions: Integers
    """At or shortly before the packet, or `UNKNOWN_POSITION`."""
    pts_offsets: Integers
    """What to add to the file's own timestamps from here on, after a break in them."""


@dataclass(frozen=True)
class FrameIndex:
    """The frames that a player shows, in order. A frame's number is its row."""

    pts: Integers
    sizes_bytes: Integers
    end_pts: int
    keyframes: Keyframes
    slack_ticks: int = 0
    """For times estimated from the container's tables, how near a frame must be to match."""
    is_counted: bool = False
    """The file gives no usable times, so frames are counted from the start as they are decoded."""
    is_cut_off: bool = False
    is_leaf: NDArray[np.bool_] | None = None
    """If known, the frames that nothing builds on. They are coarser, and can be skipped."""

    @property
    def is_exact(self) -> bool:
        return self.slack_ticks == 0

    @cached_property
    def group_starts(self) -> Integers:
        """The first frame of each group of pictures: the frames that one keyframe leads to."""
        return np.searchsorted(self.pts, self.keyframes.pts)

    def group_of(self, frame_number: int) -> int:
        return int(np.searchsorted(self.keyframes.pts, self.pts[frame_number], "right")) - 1

    def keyframe_pts_for(self, pts: int) -> int:
        """Where decoding must start to reach this time."""
        return int(self.keyframes.pts[self.keyframes.pts.searchsorted(pts, "right") - 1])
