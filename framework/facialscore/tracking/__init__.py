"""From video to landmarks: videos, tracks and their layouts."""
