"""Summarize whole libraries."""
