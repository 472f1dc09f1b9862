"""Small real architectures with random weights, written by both of PyTorch's ONNX exporters."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional


class DeepLab(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        # Not MobileNetV3, in whose backbone OpenCV 5.1 goes wrong before any resize.
        resnet = torchvision.models.resnet18(weights=None)
        backbone = torchvision.models._utils.IntermediateLayerGetter(resnet, {"layer2": "out"})
        deeplab = torchvision.models.segmentation.deeplabv3
        self.model = deeplab.DeepLabV3(backbone, deeplab.DeepLabHead(128, 5))

    def forward(self, x: Tensor) -> Tensor:
        return self.model(x)["out"]


class Pyramid(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.levels = nn.ModuleList(nn.Conv2d(n, 8, 3, 2, 1) for n in (3, 8, 8, 8))
        self.pyramid = torchvision.ops.FeaturePyramidNetwork([8] * 4, 8)

    def forward(self, x: Tensor) -> Tensor:
        features = OrderedDict()
        for name, level in enumerate(self.levels):
            x = features[str(name)] = level(x).relu()
        return self.pyramid(features)["0"]


class UNet(nn.Module):  # type: ignore[misc]
    """It first shrinks its input by the call that the exporter writes wrongly."""

    def __init__(self, antialias: bool) -> None:
        super().__init__()
        self.antialias = antialias
        self.down = nn.ModuleList(nn.Conv2d(n, 8, 3, padding=1) for n in (3, 8, 8))
        self.up = nn.ModuleList(nn.Conv2d(16, 8, 3, padding=1) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        x = functional.interpolate(x, scale_factor=0.7, mode="bilinear", antialias=self.antialias)
        top = self.down[0](x).relu()
        middle = self.down[1](functional.max_pool2d(top, 2)).relu()
        x = self.down[2](functional.max_pool2d(middle, 2)).relu()
        x = functional.interpolate(x, scale_factor=2, mode="bilinear", align_corners=True)
        x = self.up[0](torch.cat([middle, x], 1)).relu()
        x = functional.interpolate(x, size=top.shape[2:], mode="bicubic")
        return self.up[1](torch.cat([top, x], 1))


@dataclass(frozen=True)
class Export:
    name: str
    build: Callable[[], nn.Module]
    shape: tuple[int, ...]
    dynamo: bool = True
    dynamic: bool = False


EXPORTS = (
    Export("deeplabv3", DeepLab, (1, 3, 97, 129)),
    Export("deeplabv3-script", DeepLab, (1, 3, 97, 129), dynamo=False),
    Export("fpn", Pyramid, (1, 3, 75, 101)),
    Export("fpn-dynamic", Pyramid, (1, 3, 75, 101), dynamic=True),
    Export("fpn-script-dynamic", Pyramid, (1, 3, 75, 101), dynamo=False, dynamic=True),
    Export("unet", lambda: UNet(antialias=True), (1, 3, 59, 76)),
    Export("unet-script", lambda: UNet(antialias=False), (1, 3, 59, 76), dynamo=False),
)


def write(export: Export, path: Path) -> None:
    """The model, and beside it an input `x` and PyTorch's result `y`."""
    torch.manual_seed(0)
    model, x = export.build(), torch.rand(export.shape)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1
    with torch.no_grad():
        model(torch.rand(4, *export.shape[1:]))  # Without real statistics, the signal dies out.
        np.savez(path.with_suffix(".npz"), x=x, y=model.eval()(x))
    options: dict[str, Any] = {}
    if export.dynamic and export.dynamo:
        options["dynamic_shapes"] = [{2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO}]
    elif export.dynamic:
        options["dynamic_axes"] = {"x": {2: "height", 3: "width"}}
    torch.onnx.export(
        model, (x,), path, input_names=["x"], dynamo=export.dynamo, verbose=False, **options
    )


def exported(folder: Path) -> Iterator[tuple[Export, Path]]:
    """Each model's file, which is written unless the folder has it."""
    for export in EXPORTS:
        path = folder / f"{export.name}.onnx"
        if not path.exists():
            write(export, path)
        yield export, path
