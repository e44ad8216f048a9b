"""From a score back to a moving face."""
