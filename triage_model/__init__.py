"""The Siamese preference model: pixels in, preferences out."""
