"""Speaks to models: wire formats, prices, retries and the address guard."""
