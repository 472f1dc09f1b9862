"""PyTorch's interpolate, on the CPU or on CUDA."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.recorder import Call, Library, Recorder, Variant

LAYOUTS = {
    1: ("NCW",),
    2: ("NCHW", "NCHW", "NHWC", "NHWC", "HWC", "CHW", "HW"),
    3: ("NCDHW", "NDHWC", "NDHWC", "DHW"),
}
FLOATS = ("float32", "float32", "float16", "float64")
# (mode, antialias, spatial axes, type)
CALLS = (
    *product(("nearest", "nearest-exact"), [False], (1, 2, 2, 3), ("uint8", *FLOATS[1:])),
    *product(["linear"], [False], [1], FLOATS),
    *product(("bilinear", "bicubic") * 2, (False, True), [2], ("uint8", "uint8", *FLOATS)),
    *product(["trilinear"], [False], [3], FLOATS),
    *product(["area"], [False], (1, 2, 2, 3), FLOATS),
)
CPU_CALLS = (
    *product(["lanczos"], [True], [2], ("uint8", "uint8", "uint8", *FLOATS)),
    *product(["inter-area"], [False], [2], ("uint8", "uint8", "uint8", *FLOATS)),
)
OTHER_TYPES = ("bool", "int8", "uint8", "int16", "uint16", "int32", "int64")


def to_tensor(case: Case, x: Array, device: str) -> Any:
    """NHWC and NDHWC become channels_last tensors; every other layout a contiguous one."""
    import torch

    torch.set_num_threads(case.keys.get("threads", 2))
    layout = case.layout
    missing = "".join(letter for letter in "NC" if letter not in layout)
    whole = x.reshape((1,) * len(missing) + x.shape)
    order = [(missing + layout).index(letter) for letter in "NCDHW" if letter in missing + layout]
    tensor = torch.from_numpy(whole).to(device).permute(order)
    return tensor if layout in ("NHWC", "NDHWC") else tensor.contiguous()


def to_array(tensor: Any, layout: str) -> Array:
    letters = "NC" + "".join(letter for letter in layout if letter in "DHW")
    missing = "".join(letter for letter in "NC" if letter not in layout)
    whole: Array = tensor.cpu().numpy().transpose([letters.index(k) for k in missing + layout])
    return whole.reshape(whole.shape[len(missing) :])


def describe_build(device: str) -> str:
    import torch

    if device == "cpu":
        return f"CPU capability {torch.backends.cpu.get_cpu_capability()}"
    return f"CUDA {torch.version.cuda}, {torch.cuda.get_device_name(device)}"


def with_device(case: Case, variant: Variant) -> Case:
    return replace(case, keys=case.keys | {"device": "cuda"}) if variant.on_cuda else case


def sized_case(mode: str, shape: tuple[int, ...], dtype: str = "float32", **geometry: Any) -> Case:
    layout = ("NCW", "NCHW", "NCDHW")[len(shape) - 3]
    return Case(mode, dtype, layout, shape, Fill("noise", 1, 0, 255), **geometry)


def cuda_cases() -> Iterable[Case]:
    antialias = {"antialias": True}
    # The weights of an antialiased block must fit its shared memory: just, and not quite.
    for mode, dtype, shape in (
        ("bilinear", "float32", (1, 189)),
        ("bilinear", "float32", (184, 1)),
        ("bicubic", "float16", (2, 187)),
        ("bicubic", "float64", (45, 1)),
    ):
        for more in (0, 1):
            height, width = (side + more * (side == max(shape)) for side in shape)
            yield sized_case(mode, (1, 1, height, width), dtype, target=(1, 1), keys=antialias)
    # Many channels that lie last have kernels of their own.
    for mode, dtype in product(("nearest", "bilinear", "area"), ("float16", "float32")):
        yield Case(mode, dtype, "NHWC", (1, 7, 9, 16), Fill("noise", 1, 0, 255), target=(3, 4))


class Torch(Recorder):
    variants = (
        Variant("2.16", "torch", ("torch==2.16.0",), cases=300),
        Variant("2.11-cuda", "torch-2.11", ("torch==2.11.0",), cases=120, on_cuda=True),
    )
    takes_device = True

    def library(self) -> Library:
        import torch

        call = "torch.nn.functional.interpolate(x, size or scale_factor, mode, **keys)"
        return Library(torch.__version__, describe_build(self.device), call)

    def fixed_cases(self) -> Iterable[Case]:
        cases = [*self.quirks(), *(cuda_cases() if self.variant.on_cuda else ())]
        return [with_device(case, self.variant) for case in cases]

    def quirks(self) -> Iterable[Case]:
        case = sized_case
        yield case("linear", (1, 1, 37), scales=(39 / 37,))
        for mode in ("nearest", "nearest-exact"):
            # The two CPU kernels pick other samples on either side of 128 rows and columns.
            for width in (87, 88):
                yield case(mode, (1, 1, 2, 3), "uint8", target=(41, width))
        # An axis that keeps its length under a factor is copied by some kernels only.
        for mode, factor in product(("nearest", "nearest-exact", "bilinear", "bicubic"), (1.1, 2)):
            yield case(mode, (1, 1, 9, 4), scales=(1.1, factor))
        for mode in ("nearest", "nearest-exact", "linear"):
            yield case(mode, (1, 1, 9), scales=(1.1,))
        for mode, factor in product(("nearest", "nearest-exact", "trilinear"), (1.1, 2)):
            yield case(mode, (1, 1, 9, 2, 2), scales=(1.1, 1.1, factor))
        # Three channels take the other bilinear kernel on one thread.
        for keys in ({}, {"threads": 1}):
            yield case("bilinear", (1, 3, 1, 3600), target=(1, 1343), keys=keys)
        antialias = {"antialias": True}
        yield case("bilinear", (1, 1, 9, 4), scales=(1.1, 1.1), keys=antialias)
        # Earlier releases corrupted a result of width 1, or failed an assertion.
        yield case("bilinear", (1, 1, 8, 5), target=(3, 1), keys=antialias)
        yield case("bilinear", (1, 3, 8, 5), "uint8", target=(1, 1), keys=antialias)
        yield case("area", (1, 1, 300, 400), target=(1, 2))
        yield case("area", (1, 1, 300, 400), target=(1, 1))

    def draw(self, draw: Draw) -> Case:
        mode, antialias, axes, dtype = draw.pick(CALLS + CPU_CALLS * (self.device == "cpu"))
        by_scale = draw.chance(0.35)
        keys: dict[str, Any] = {
            "antialias": antialias,
            "align_corners": mode.endswith(("linear", "cubic")) and draw.chance(0.3),
            "recompute_scale_factor": by_scale and draw.chance(0.25),
        }
        if draw.chance(0.03):  # These three mostly make a request that is rejected.
            keys[draw.pick(keys)] = True
        if draw.chance(0.03):
            dtype = draw.pick(OTHER_TYPES)
        if draw.chance(0.02):
            axes = draw.pick(LAYOUTS)
        keys = {key: True for key, value in keys.items() if value}
        if self.device == "cpu" and draw.chance(0.25):
            keys["threads"] = 1
        channels = draw.pick((8, 16, 21)) if draw.chance(0.06) else None
        layout = draw.pick(LAYOUTS[axes])
        case = draw.case(mode, dtype, layout, keys=keys, channels=channels, by_scale=by_scale)
        return with_device(case, self.variant)

    def run(self, case: Case, x: Array) -> Array:
        return to_array(self.prepare(case, x)(), case.layout)

    def prepare(self, case: Case, x: Array) -> Call:
        from torch.nn.functional import interpolate

        keys = {key: value for key, value in case.keys.items() if key not in ("threads", "device")}
        tensor = to_tensor(case, x, self.device)
        return lambda: interpolate(tensor, case.target, case.scales, case.mode, **keys)


RECORDER = Torch
