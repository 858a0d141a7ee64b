"""Starting campaigns, and every change of state while they run."""
