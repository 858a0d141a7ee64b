format: 2
description: Two MCP servers that know nothing of Twentyfold.
