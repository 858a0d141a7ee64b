"""Registering, checking and starting to write suites."""
