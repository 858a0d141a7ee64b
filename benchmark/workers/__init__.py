"""The processes and threads that run trials."""
