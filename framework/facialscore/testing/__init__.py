"""Conformance checks for installed plugins. Call one from a test:

    def test_it_conforms():
        facialscore.testing.check_segmenter("pelt")

A broken rule raises an AssertionError that names the plugin and the rule. `options` are the
plugin's, by name.
"""

from .faces import simulated_study, simulated_track
from .files import check_reader, check_writer
from .scoring import check_segmenter, check_tracker
from .studies import check_classifier, check_miner

__all__ = [
    "check_classifier",
    "check_miner",
    "check_reader",
    "check_segmenter",
    "check_tracker",
    "check_writer",
    "simulated_study",
    "simulated_track",
]
