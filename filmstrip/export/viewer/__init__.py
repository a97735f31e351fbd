"""The album viewer: a page that works offline from disk."""
