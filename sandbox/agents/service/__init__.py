"""An agent as a service: we send it the user's messages, and it calls our tools by MCP."""
