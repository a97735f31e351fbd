"""Training and evaluation of the preference model."""
