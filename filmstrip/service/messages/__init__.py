"""Options and results to protocol messages and back."""
