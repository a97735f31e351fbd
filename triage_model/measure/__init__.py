"""Measurements of one picture: signals, focus, faces and scene."""
