"""Whatever drives an episode, and the simulated user."""
