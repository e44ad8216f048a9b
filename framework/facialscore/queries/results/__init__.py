"""From matches to tables, files and tiers."""
