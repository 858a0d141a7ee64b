"""A board's charts. They are drawn on the server, so they need no script."""
