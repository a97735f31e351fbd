"""The supervisor of child processes, for the service and for batches."""
