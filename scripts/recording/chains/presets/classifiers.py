"""The presets that resize a Pillow image, crop it and normalise it."""

from typing import Any

from recording.chains.presets.trial import TORCH, Trial, draw_box, sized, variant
from recording.draw import Draw
from recording.frameworks.tf import PACKAGES as TENSORFLOW

FILTERS = ("bicubic", "bilinear", "nearest", "lanczos", "box", "hamming")


def open_rgb(path: str) -> Any:
    from torchvision.datasets.folder import pil_loader

    return pil_loader(path)


def imagenet(draw: Draw) -> Trial:
    from torchvision.transforms import InterpolationMode
    from torchvision.transforms._presets import ImageClassification

    size = draw_box(draw, 224)[0]
    resize = 256 if size == 224 else size + draw.pick(range(-1, 5))
    mode = draw.pick(("bilinear", "bilinear", "bicubic"))
    real = ImageClassification(
        crop_size=size, resize_size=resize, interpolation=InterpolationMode(mode)
    )
    keys = {"size": size, "resize": resize, "interpolation": mode}
    return Trial(keys, (resize, resize), lambda path: real(open_rgb(path))[None])


def timm(draw: Draw) -> Trial:
    from timm.data import create_transform

    height, width = box = draw_box(draw, 224, 288, 384)
    crop_pct = draw.pick((0.875, 0.875, 0.9, 0.95, 1.0, 0.96, 1.15))
    keys = {
        "crop_pct": crop_pct,
        "interpolation": draw.pick(("bicubic", *FILTERS)),
        "crop_mode": draw.pick(("center", "center", "squash", "border")),
    }
    real = create_transform((3, height, width), **keys)
    scaled = int(height / crop_pct), int(width / crop_pct)
    return Trial(sized(box) | keys, scaled, lambda path: real(open_rgb(path))[None])


def open_clip(draw: Draw) -> Trial:
    from open_clip import image_transform
    from PIL import Image

    box = draw_box(draw, 224, 336)
    keys = {
        "interpolation": draw.pick(("bicubic", "bicubic", "bilinear")),
        "resize_mode": draw.pick(("shortest", "shortest", "longest", "squash")),
    }
    real = image_transform(box, is_train=False, **keys)
    return Trial(sized(box) | keys, box, lambda path: real(Image.open(path)))


def keras(draw: Draw) -> Trial:
    from keras import utils
    from keras.applications.imagenet_utils import preprocess_input

    box, mode = draw_box(draw, 224, 299), draw.pick(("none", "caffe", "tf", "torch"))
    interpolation = draw.pick(("nearest", *FILTERS))

    def call(path: str) -> Any:
        x = utils.img_to_array(utils.load_img(path, target_size=box, interpolation=interpolation))
        return x if mode == "none" else preprocess_input(x, mode=mode)

    return Trial(sized(box) | {"interpolation": interpolation, "mode": mode}, box, call)


VARIANTS = (
    variant("imagenet", imagenet, "ImageClassification(...)(pil_loader(f))", "vision", TORCH, 16),
    variant(
        "timm", timm, "create_transform(...)(pil_loader(f))", "vision", ("timm==1.0.32", *TORCH), 40
    ),
    variant(
        "open_clip",
        open_clip,
        "image_transform(..., is_train=False)(Image.open(f))",
        "vision",
        ("open_clip_torch==4.3.0", *TORCH),
    ),
    variant(
        "keras",
        keras,
        "preprocess_input(img_to_array(load_img(f, ...)), mode=mode)",
        "tensorflow",
        ("keras==3.16.0", *TENSORFLOW, "pillow==13.0.0"),
        16,
    ),
)
