"""A study as the arrays that queries run on. Times here are microseconds, held in floats."""
