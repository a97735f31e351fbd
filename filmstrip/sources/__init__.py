"""A path, URL, object or bytes in; a seekable file out."""
