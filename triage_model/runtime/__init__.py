"""The network, its folder, and the judges that run it."""
