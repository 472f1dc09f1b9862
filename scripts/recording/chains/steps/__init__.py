"""Crops and pads of every kind, flips, turns, several resizes and clips."""

from recording.chain import ChainRecorder
from recording.chains.steps import opencv, pillow, tf, torchvision


class Steps(ChainRecorder):
    variants = tuple(library.VARIANT for library in (torchvision, pillow, opencv, tf))


RECORDER = Steps
