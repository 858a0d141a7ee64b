"""The suite format of Microsoft's ThinkingBox."""
