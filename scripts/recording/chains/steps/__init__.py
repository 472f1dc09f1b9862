"""Crops and pads of every kind, flips, turns, several resizes, clips and truncated floats."""

from recording.chain import ChainRecorder
from recording.chains.steps import opencv, pillow, skimage, tf, torchvision, views


class Steps(ChainRecorder):
    variants = tuple(each.VARIANT for each in (torchvision, pillow, opencv, tf, skimage, views))


RECORDER = Steps
