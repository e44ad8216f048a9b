"""The steps from one input to its saved score."""
