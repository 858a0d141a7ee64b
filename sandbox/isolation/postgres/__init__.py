"""A PostgreSQL database for each trial of a domain that names its own MCP server."""
