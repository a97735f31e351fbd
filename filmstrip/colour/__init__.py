"""HDR and wide-gamut RGB to sRGB, for video frames and photos alike."""

from filmstrip.colour.cicp import is_hdr, needs_conversion
from filmstrip.colour.convert import to_srgb

__all__ = ["is_hdr", "needs_conversion", "to_srgb"]
