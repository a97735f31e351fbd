"""The command line. Heavy libraries load only once a command runs, so that help is instant."""
