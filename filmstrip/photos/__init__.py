"""Photo files in, upright sRGB pixels out."""
