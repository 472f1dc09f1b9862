"""SimpleITK's Resample, with the origin kept."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.recorder import Library, Recorder, Variant

MODES = {"nearest": "sitkNearestNeighbor", "linear": "sitkLinear", "bspline": "sitkBSpline"}
TYPES = (
    *("int16", "float32") * 3,
    *("uint8", "uint8", "int8", "uint16", "int32", "int64", "float64", "float16"),
)
# Files hold sizes in float32.
SIZES = (0.5, 0.7, 0.8, float(np.float32(0.8)), float(np.float32(0.683594)), 1, 1, 1.25, 2.5, 5)


def draw_spacing(draw: Draw, case: Case) -> None:
    """Asks for about the case's lengths by voxel sizes, which are listed from X on."""
    assert case.target is not None
    lengths = zip((case.shape[axis] for axis in case.spatial_axes), case.target, strict=True)
    sizes = []
    for source, target in lengths:
        size = draw.pick(SIZES)
        wanted = size * source / target
        sizes.append((size, wanted if draw.chance(0.4) else float(f"{wanted:.2g}")))
    case.options["from-spacing"], case.options["spacing"] = zip(*reversed(sizes), strict=True)
    case.target = None


def terraces(shape: tuple[int, ...]) -> Array:
    """Flat regions, as around a patient, where a last bit decides what truncation gives."""
    volume = np.full(shape, -1024)
    volume[shape[0] // 2 :, :, shape[2] // 2 :] = 40
    volume[-1, -1, -1] = 3000
    return volume


class Itk(Recorder):
    variants = (Variant("2.6", "simpleitk", ("SimpleITK==2.6.0",), cases=150),)

    def library(self) -> Library:
        import SimpleITK as sitk

        call = (
            "sitk.Resample(x, size, sitk.Transform(), mode, x.GetOrigin(), spacing, "
            "x.GetDirection(), fill)"
        )
        return Library(sitk.Version.VersionString(), f"ITK {sitk.Version.ITKVersionString()}", call)

    def fixed_cases(self) -> Iterable[Case]:
        to_millimetres = {"from-spacing": (0.8, 0.8, 2.5), "spacing": (1, 1, 1)}
        # The last slice lies past the end, and is blank.
        noise = Fill("noise", 21, 1, 255)
        yield Case("linear", "uint8", "DHW", (12, 40, 40), noise, options=to_millimetres)
        for mode, shape in product(("linear", "bspline"), ((5, 4, 50), (21, 3, 6))):
            yield Case(mode, "int16", "DHW", shape, terraces(shape), options=to_millimetres)

    def draw(self, draw: Draw) -> Case:
        mode = draw.pick((*MODES, "linear", "bspline"))
        layout = draw.pick(("DHW", "DHW", "DHW", "HW", "HW", "HWC", "CDHW"))
        geometry = draw.pick(("spacing", "spacing", "spacing", "shape", "scale"))
        case = draw.case(mode, draw.pick(TYPES), layout, by_scale=geometry == "scale")
        if geometry == "spacing":
            draw_spacing(draw, case)
        if draw.chance(0.3):
            case.keys["origin"] = [
                round(draw.random.uniform(-300, 300), 3) for _ in case.spatial_axes
            ]
        if draw.chance(0.3):
            case.options["fill"] = draw.pick((1, 2.5, 100))
        return case

    def run(self, case: Case, x: Array) -> Array:
        import SimpleITK as sitk

        channels = case.layout.find("C")
        pixels = x if channels < 0 else np.moveaxis(x, channels, -1)
        image = sitk.GetImageFromArray(pixels, isVector=channels >= 0)
        rank = image.GetDimension()
        image.SetSpacing(case.options.get("from-spacing", [1] * rank))
        image.SetOrigin(case.keys.get("origin", [0] * rank))
        own = np.array(image.GetSpacing())
        extent = np.multiply(image.GetSize(), own)
        if case.target:
            size = list(case.target[::-1])
            spacing = np.where(np.equal(size, image.GetSize()), own, extent / size)
        else:
            spacing = own / case.scales[::-1] if case.scales else np.array(case.options["spacing"])
            size = [round(length) for length in extent / spacing]
        result = sitk.Resample(
            image,
            size,
            sitk.Transform(),
            getattr(sitk, MODES[case.mode]),
            image.GetOrigin(),
            spacing.tolist(),
            image.GetDirection(),
            case.options.get("fill", 0),
        )
        y = np.asarray(sitk.GetArrayFromImage(result))
        return y if channels < 0 else np.moveaxis(y.reshape(*size[::-1], -1), -1, channels)


RECORDER = Itk
