"""transformers' CLIP image processor, with its steps on and off, on both back ends."""

from typing import Any

from recording.case import Array
from recording.chain import Chain, Flags, chain, size_text, small_size
from recording.chains.preprocessing import torchvision
from recording.chains.preprocessing.common import MEAN, STD, near, photo_size
from recording.draw import Draw
from recording.recorder import Variant

PACKAGES = ("transformers==5.27.1", *torchvision.PACKAGES)
SWITCHES = ("do_resize", "do_center_crop", "do_rescale", "do_normalize", "do_convert_rgb")
NORMALIZE = {"do_rescale": True, "do_normalize": True, "image_mean": MEAN, "image_std": STD}
NORMALIZE_FLAGS = {"divide": 255, "mean": MEAN, "std": STD}


def processed(draw: Draw, shape: tuple[int, ...], flags: Flags, settings: dict[str, Any]) -> Chain:
    import transformers
    from PIL import Image

    kind, like, rounding = draw.pick(
        (
            ("CLIPImageProcessor", "torchvision:bicubic", "toward_zero"),
            ("CLIPImageProcessorPil", "pillow:bicubic", "floor"),
        )
    )
    processor = getattr(transformers, kind)(**(dict.fromkeys(SWITCHES, False) | settings))

    def call(x: Array) -> Any:
        return processor(Image.fromarray(x), return_tensors="np")["pixel_values"]

    flags = {"like": like, "layout": "HWC"[: len(shape)], "out-layout": "NCHW"} | flags
    flags["crop-rounding"] = rounding if "crop" in flags else None
    return chain(draw, "uint8", shape, flags, call)


def cropping(height: int, width: int) -> dict[str, Any]:
    return {"do_center_crop": True, "crop_size": {"height": height, "width": width}}


def rgb(draw: Draw) -> Chain:
    shape = (*small_size(draw), *draw.pick(((), (2,), (4,))))
    return processed(draw, shape, {"color": "rgb", "background": "white"}, {"do_convert_rgb": True})


def crop(draw: Draw) -> Chain:
    size = small_size(draw)
    kept = near(draw, *size)
    return processed(draw, (*size, 3), {"crop": size_text(*kept)}, cropping(*kept))


def normalize(draw: Draw) -> Chain:
    return processed(draw, (*small_size(draw), 3), NORMALIZE_FLAGS, NORMALIZE)


def clip(draw: Draw) -> Chain:
    edge = draw.random.randint(5, 12)
    kept = near(draw, edge, edge)
    flags = {"color": "rgb", "background": "white", "short-edge": edge, "crop": size_text(*kept)}
    settings = {"do_convert_rgb": True, "do_resize": True, "size": {"shortest_edge": edge}}
    shape = (*photo_size(draw), draw.pick((3, 3, 4)))
    return processed(draw, shape, flags | NORMALIZE_FLAGS, settings | cropping(*kept) | NORMALIZE)


VARIANT = Variant(
    "transformers",
    "torch",
    PACKAGES,
    cases=48,
    settings={
        "call": "CLIPImageProcessor[Pil](**settings)(Image.fromarray(x))",
        "draws": (rgb, crop, crop, normalize, clip, clip),
    },
)
