"""What miners are built from. Plugins may import these names."""

from .findings import Findings

__all__ = ["Findings"]
