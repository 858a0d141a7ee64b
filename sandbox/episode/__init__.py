"""One trial as it happens: its steps, limits, injected faults and journal."""
