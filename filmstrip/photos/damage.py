"""What Pillow raises on damaged pixels, and on damaged EXIF, which viewers ignore."""

import struct

DAMAGE_ERRORS = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error),
    *(LookupError, TypeError, AttributeError, ArithmeticError),
)
