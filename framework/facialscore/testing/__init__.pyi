from .faces import simulated_study as simulated_study
from .faces import simulated_track as simulated_track
from .files import check_reader as check_reader
from .files import check_writer as check_writer
from .scoring import check_segmenter as check_segmenter
from .scoring import check_tracker as check_tracker
from .studies import check_classifier as check_classifier
from .studies import check_miner as check_miner
