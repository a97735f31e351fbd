"""Group an album into series, and choose the keepers."""
