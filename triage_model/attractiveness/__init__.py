"""San Pedro and Siersdorfer's attractiveness of photos, from visual features and tags."""
