"""Colour tables in the .cube format."""

import numpy as np
from PIL import ImageFilter

from triage_model.errors import InputError, LimitError

_MAX_CUBE_SIDE = 65
# For a 1D table or an unusual domain, both of which Pillow lacks.
_RESAMPLED_SIDE = 65


def parse_cube(data: bytes, label: str) -> ImageFilter.Color3DLUT:
    """A 3D table, a 1D table, or the second followed by the first, as Resolve writes them."""
    settings, rows = _read_lines(data, label)
    line_size, side = (int(settings.get(f"LUT_{n}D_SIZE", [0])[0]) for n in (1, 3))
    if max(line_size, side) < 2 or 1 in (line_size, side) or min(line_size, side) < 0:
        raise InputError(f"{label}: is not a .cube table: it has no LUT_3D_SIZE or LUT_1D_SIZE")
    if side > _MAX_CUBE_SIDE:
        raise LimitError(f"{label}: has {side} points a side; the limit is {_MAX_CUBE_SIDE}")
    if len(rows) != line_size + side**3:
        raise InputError(f"{label}: has {len(rows)} rows, but its size needs {line_size + side**3}")

    def in_domain(colours: np.ndarray, dimension_count: int) -> np.ndarray:
        span = settings.get(f"LUT_{dimension_count}D_INPUT_RANGE", [0, 1])
        low, high = settings.get("DOMAIN_MIN", span[:1]), settings.get("DOMAIN_MAX", span[-1:])
        if {len(low), len(high)} - {1, 3} or not np.less(low, high).all():
            raise InputError(f"{label}: its domain is not a range from low to high")
        return np.asarray(np.clip((colours - low) / np.subtract(high, low), 0, 1))

    cube = rows[line_size:]
    if not line_size and (in_domain(np.full(3, 0.25), 3) == 0.25).all():
        return ImageFilter.Color3DLUT(side, cube)
    axis = np.linspace(0, 1, _RESAMPLED_SIDE)
    colours = np.stack(np.meshgrid(axis, axis, axis, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    if line_size:
        steps, given = np.linspace(0, 1, line_size), in_domain(colours, 1)
        colours = np.stack(
            [np.interp(given[:, n], steps, rows[:line_size, n]) for n in range(3)], 1
        )
    if side:
        colours = _interpolate(cube.reshape(side, side, side, 3), in_domain(colours, 3))
    return ImageFilter.Color3DLUT(_RESAMPLED_SIDE, colours.astype(np.float32))


def _read_lines(data: bytes, label: str) -> tuple[dict[str, list[float]], np.ndarray]:
    settings, rows = {}, []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        words = line.partition("#")[0].split()
        try:
            if words and words[0].upper().startswith(("LUT_1D", "LUT_3D", "DOMAIN_")):
                settings[words[0].upper()] = values = [float(word) for word in words[1:]]
                if not (values and np.isfinite(values).all()):
                    raise ValueError
            elif words and not words[0][0].isalpha():
                red, green, blue = map(float, words)
                rows.append((red, green, blue))
        except ValueError:
            raise InputError(f"{label}, line {number}: is not a line of a .cube table") from None
    return settings, np.clip(np.nan_to_num(np.array(rows)), -64, 64).astype(np.float32)


def _interpolate(cube: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Trilinear. Red runs fastest in a .cube file, so it is the last axis."""
    places = colours[:, ::-1] * (len(cube) - 1)
    low = np.minimum(places.astype(int), len(cube) - 2)
    result = np.zeros_like(colours)
    for corner in np.ndindex(2, 2, 2):
        weights = np.abs(1 - np.array(corner) - (places - low)).prod(axis=1, keepdims=True)
        result += weights * cube[tuple((low + corner).T)]
    return result
