"""Pick the best frame in each window of a video."""
