"""A page that plays the video from each pick."""
