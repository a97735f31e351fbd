"""Enhancement by analogy: do to a photo what improved the photos most like it."""
