"""Twentyfold's own suite format."""
