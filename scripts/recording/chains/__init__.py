"""Recorders of whole chains: each module or package defines RECORDER, a ChainRecorder."""
