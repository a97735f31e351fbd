"""Generated from proto/filmstrip/v1 by scripts/generate_proto.sh."""
