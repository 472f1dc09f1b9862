"""Each preset, from the library that it is named after."""

from recording.chain import ChainRecorder
from recording.chains.presets import classifiers, detectors, others


class Presets(ChainRecorder):
    variants = (*classifiers.VARIANTS, *detectors.VARIANTS, *others.VARIANTS)


RECORDER = Presets
