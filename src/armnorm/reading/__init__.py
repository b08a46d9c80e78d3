"""Bytes to JSON and back, positions in a file, files, and the Bicep CLI."""
