"""Crops and pads of every kind, flips, turns, several resizes, clips and truncated floats."""

from recording.chain import ChainRecorder
from recording.chains.steps import opencv, pillow, skimage, tf, torchvision


class Steps(ChainRecorder):
    variants = tuple(library.VARIANT for library in (torchvision, pillow, opencv, tf, skimage))


RECORDER = Steps
