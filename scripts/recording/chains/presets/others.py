"""Pillow's thumbnails, and the resize of clean-fid."""

from typing import Any

import numpy as np

from recording.chains.presets.trial import TORCH, Trial, draw_box, sized, variant
from recording.draw import Draw


def pillow_thumbnail(draw: Draw) -> Trial:
    from PIL import Image

    box, gap = draw_box(draw, 128, 256), draw.pick((2, 2, 2, 3, 1, 1.5, None))
    resample = draw.pick(("bicubic", "bicubic", "lanczos", "bilinear", "nearest"))

    def call(path: str) -> Any:
        image = Image.open(path)
        image.thumbnail(box[::-1], Image.Resampling[resample.upper()], gap)
        # An array holds colours, where the image has indices or inks.
        return image.convert("RGB") if image.mode in ("P", "CMYK") else image

    return Trial(sized(box) | {"resample": resample, "reducing_gap": gap or "none"}, box, call)


def clean_fid(draw: Draw) -> Trial:
    import torch
    from cleanfid.resize import build_resizer, make_resizer
    from PIL import Image

    torch.set_num_threads(1)  # As in its DataLoader's workers.
    side, mode = draw_box(draw, 299)[0], draw.pick(("clean", "clean", "clean", "legacy_pytorch"))
    library, name = ("PIL", "bicubic") if mode == "clean" else ("PyTorch", "bilinear")
    real = build_resizer(mode) if side == 299 else make_resizer(library, False, name, (side, side))
    return Trial(
        {"size": side, "mode": mode},
        (side, side),
        lambda path: real(np.array(Image.open(path).convert("RGB"))),
    )


VARIANTS = (
    variant(
        "pillow_thumbnail",
        pillow_thumbnail,
        "Image.open(f).thumbnail(...)",
        "pillow-13",
        ("pillow==13.0.0",),
        48,
    ),
    variant(
        "clean_fid",
        clean_fid,
        'build_resizer(mode)(np.array(Image.open(f).convert("RGB")))',
        "vision",
        ("clean-fid==0.1.35", *TORCH),
        16,
    ),
)
