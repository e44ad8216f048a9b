"""The plugin system: declarations, their options, and the registry that finds them."""
