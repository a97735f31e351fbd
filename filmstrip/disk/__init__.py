"""Files on this machine: finding and reading those that users name, and writing our own."""
