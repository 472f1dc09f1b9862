"""Hugging Face image processors: every class that halfpixel reproduces, on both back ends."""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from recording.case import Array, Case, Fill
from recording.chain import Chain, ChainRecorder
from recording.chains.preprocessing.transformers import PACKAGES
from recording.chains.processors import library
from recording.chains.processors.settings import Settings, small_settings
from recording.recorder import Variant

# They need more than a picture, or halfpixel refuses them.
LEFT_OUT = """DeepseekOcr2 DeepseekVLHybrid EfficientLoFTR Glm5Next ImageGPT Inkling Inkling2
    Kosmos2_5 Lfm2Vl LightGlue Llama4 MiniCPMOcr MiniCPMV4_6 Molmo2 MuseGlimmer NeoMME Nougat
    PPFormulaNet PerceptionLM Phi4Multimodal Pix2Struct SLANeXt Step3p7 SuperGlue TimmWrapper UVDoc
    UltraVBert UnlimitedOcr VitMatte VitPose"""
# Its smallest result takes 3 MB. The live check has it.
TOO_LARGE = "Aria"

# Further cases, for the settings that published models have and the defaults do not.
PAN_AND_SCAN: Settings = {"do_pan_and_scan": True, "pan_and_scan_min_crop_size": 3, "size": 4}
PAN_AND_SCAN |= {"pan_and_scan_max_num_crops": 3, "pan_and_scan_min_ratio_to_activate": 1.2}
FURTHER: dict[str, list[Settings]] = {
    "CLIP": [{"crop_size": {"height": 13, "width": 7}}],
    "DPT": [
        {"keep_aspect_ratio": True, "ensure_multiple_of": 3, "do_pad": True, "size_divisor": 4}
    ],
    "Detr": [{"pad_size": {"height": 11, "width": 12}}, {"size": 6, "max_size": 8}],
    "Donut": [{"size": [8, 11], "resample": 0}],
    "EfficientNet": [{"rescale_offset": True, "rescale_factor": 1 / 127.5}],
    "Gemma3": [PAN_AND_SCAN],
    "Glmga": [{"patch_expand_factor": 2}],
    "GotOcr2": [{"crop_to_patches": True}],
    "Idefics2": [{"do_image_splitting": True, "size": {"shortest_edge": 3, "longest_edge": 5}}],
    "Idefics3": [{"do_image_splitting": False, "return_row_col_info": True}],
    "Llava": [{"do_pad": True}],
    "LlavaNext": [{"image_grid_pinpoints": [[6, 9], [9, 6]]}],
    "Ovis2": [{"crop_to_patches": True}],
    "Qwen2VL": [{"min_pixels": 16, "max_pixels": 40}],
    "ViT": [{"do_normalize": False, "resample": 0}],
}
# Heights and widths, for the classes whose results grow with the picture.
SIZES = {"GlmImage": (14, 21), "PPOCRV5ServerDet": (9, 20), "Yolos": (20, 23)}
SIZES |= dict.fromkeys(("CHMv2", "GLPN", "Swin2SR", "ZoeDepth"), (9, 13))


def processed(processor: Any, x: Array) -> dict[str, Array]:
    from PIL import Image

    return library.results(processor, Image.fromarray(x))


class Processors(ChainRecorder):
    variants = tuple(
        Variant(
            backend,
            "torch",
            (*PACKAGES, "scipy==1.18.1"),
            cases=0,
            settings={
                "call": f"AutoImageProcessor.from_pretrained(folder, backend={backend!r})(x)"
            },
        )
        for backend in library.BACKENDS
    )

    def fixed_cases(self) -> Iterator[Case]:
        backend = self.variant.name
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for name, backends in library.class_names().items():
                if backend not in backends or name in (*LEFT_OUT.split(), TOO_LARGE):
                    continue
                defaults = library.saved(library.load(folder, library.file_of(name, {}), backend))
                for index, changes in enumerate([{}, {}, {}, *FURTHER.get(name, [])]):
                    file = library.file_of(name, small_settings(name, defaults) | changes)
                    yield self.case(name, index, file, library.load(folder, file, backend))

    def case(self, name: str, index: int, file: Settings, processor: Any) -> Case:
        """The first three have a wide picture, a tall one, and one that is enlarged."""
        backend = self.variant.name
        draw = random.Random(f"{name} {backend} {index}")
        sides = (draw.randint(12, 19), draw.randint(22, 31))
        sides = SIZES.get(name, (4, draw.randint(4, 6)) if index == 2 else sides)
        shape = (*(sides[::-1] if index == 1 else sides), 3)
        noise = Fill("noise", draw.randrange(10**6), 0, 255)
        flags = {"preprocessor": file, "layout": "HWC", "like": library.BACKENDS[backend]}
        call = partial(processed, processor)
        return Chain("", "uint8", "", shape, noise, label=backend, flags=flags, call=call)


RECORDER = Processors
