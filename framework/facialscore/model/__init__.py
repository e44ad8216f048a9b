"""The score: its tables, tiers, curves and file."""
