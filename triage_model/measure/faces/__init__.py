"""Faces: where they are, and whether their eyes are open and sharp."""
