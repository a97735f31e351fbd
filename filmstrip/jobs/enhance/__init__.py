"""Improve a photo by analogy, with the model as the judge."""
