"""From a track to tiers: everything that all segmenters share."""
