"""What a tracker is asked to do."""

from attrs import frozen

from .video import Video


@frozen
class TrackingJob:
    video: Video
    face: int | None = None
