"""Which picture is best, and why."""
