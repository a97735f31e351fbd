"""The jobs. The command line and the service are thin adapters over these."""
