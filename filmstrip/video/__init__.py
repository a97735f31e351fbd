"""Video files in; upright sRGB pixels with exact times out."""
