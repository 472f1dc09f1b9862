"""OpenCV's cv2.resize."""

from collections.abc import Iterable
from itertools import product

from recording.case import Array, Case, Fill
from recording.draw import Draw
from recording.recorder import Call, Library, Recorder, Variant

MODES = ("nearest", "nearest_exact", "linear", "linear_exact", "cubic", "area", "lanczos4")
DTYPES = ("uint8", "uint8", "uint8", "uint16", "int16", "float32", "float32", "float64")
RARE_DTYPES = ("bool", "int8", "int32", "int64", "float16")
BLOCKS = ((2, 2), (2, 2), (3, 3), (4, 4), (1, 6), (6, 7), (14, 14), (32, 32), (49, 2))


def wheel(version: str, release: str, cases: int, *pins: str) -> list[Variant]:
    requirements = (f"opencv-python-headless=={release}", *pins)
    return [
        Variant(name, f"opencv-{version}", requirements, cases, settings={"ipp": ipp})
        for name, ipp in ((version, True), (f"{version}-no-ipp", False))
    ]


def version_key(version: str) -> str:
    """The profile's version that stands for a release."""
    release = tuple(map(int, version.split(".")[:2]))
    ends = {"4.6": (4, 8), "4.13": (5, 0), "5.0": (5, 1)}
    return next((key for key, end in ends.items() if release < end), "5.1")


class OpenCV(Recorder):
    variants = (
        *wheel("5.1", "5.1.0.95", 112),
        *wheel("5.0", "5.0.0.93", 28),
        *wheel("4.13", "4.13.0.92", 28),
        *wheel("4.6", "4.6.0.66", 28, "numpy==1.26.4"),
    )

    def __init__(self, variant: Variant, device: str) -> None:
        import cv2

        super().__init__(variant, device)
        self.rejections = (cv2.error,)
        cv2.ipp.setUseIPP(variant.settings["ipp"])
        # A build without IPP stays without it.
        self.keys = {"version": version_key(cv2.__version__), "ipp": cv2.ipp.useIPP()}

    def library(self) -> Library:
        import cv2

        ipp = cv2.ipp.getIppVersion() if self.keys["ipp"] else "off"
        build = f"IPP {ipp}; {cv2.getCPUFeaturesLine()}"
        return Library(cv2.__version__, build, "cv2.resize(x, dsize, None, fx, fy, interpolation)")

    def fixed_cases(self) -> Iterable[Case]:
        for mode, dtype, shape, target in (
            ("nearest_exact", "uint8", (18, 20), (3, 6)),  # Tells the versions apart.
            ("linear", "float32", (2, 4999), (1, 37)),  # Only IPP keeps coordinates in double.
            ("cubic", "float32", (4999, 4), (37, 1)),
            ("nearest", "uint8", (2, 28), (2, 58)),  # Not floor(i * 28 / 58).
            ("area", "uint8", (300, 600), (1, 2)),  # Sums that a float32 cannot hold.
        ):
            yield Case(mode, dtype, "HW", shape, Fill("noise", 1, 0, 255), target, keys=self.keys)

    def draw(self, draw: Draw) -> Case:
        mode, dtype = draw.pick(MODES), draw.pick(DTYPES)
        if self.variant.cases >= len(MODES) * len(DTYPES):
            mode, dtype = draw.pick(product(MODES, DTYPES))
        if draw.chance(0.08):
            dtype = draw.pick(RARE_DTYPES)
        layout = "HW" if draw.chance(0.1) else "HWC"
        case = draw.case(mode, dtype, layout, keys=self.keys, by_scale=draw.chance(0.3))
        if mode in ("area", "linear", "linear_exact") and draw.chance(0.25):
            # Blocks by factor, where the image may end inside the last one.
            steps = draw.pick(BLOCKS) if mode == "area" else (2, 2)
            lengths = (draw.random.randint(step // 2 + 1, step * 9) for step in steps)
            case.shape = (*lengths, *case.shape[2:])
            case.target, case.scales = None, tuple(1 / step for step in steps)
        return case

    def run(self, case: Case, x: Array) -> Array:
        y: Array = self.prepare(case, x)()
        return y.reshape(y.shape[:2] + x.shape[2:])  # cv2 drops a channel axis of length 1.

    def prepare(self, case: Case, x: Array) -> Call:
        import cv2

        size = case.target[::-1] if case.target else None
        fy, fx = case.scales or (0, 0)
        interpolation = getattr(cv2, f"INTER_{case.mode.upper()}")
        return lambda: cv2.resize(x, size, None, fx, fy, interpolation)


RECORDER = OpenCV
