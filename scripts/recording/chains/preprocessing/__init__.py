"""Colour, crops, pads and normalisation, alone and around a resize, in one group of flags."""

from recording.chain import ChainRecorder
from recording.chains.preprocessing import opencv, pillow, skimage, tf, torchvision, transformers


class Preprocessing(ChainRecorder):
    variants = tuple(
        library.VARIANT for library in (torchvision, transformers, opencv, tf, skimage, pillow)
    )


RECORDER = Preprocessing
