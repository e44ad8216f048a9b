"""From a track to a score: everything that all segmenters share. `scoring` runs the steps.

    landmarks to curves    template, pose, pose_effects, measures, jitter, blink_drag; parts
    a segmenter's view     part, segmentation
    curves to movements    channel, strokes, windows, sigmoid, departure, crossings, tempo;
                           movements
    movements to events    neutral, bouts, excursions, events; labels
    events to the score    tables

`vocabulary` says what is measured and what it is called, and `timeline` where frames are missing.
"""
