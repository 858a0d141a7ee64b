"""A finished trial: its stored evidence, its verdicts, and how both are shown."""
