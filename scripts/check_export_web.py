"""Run an exported graph in ONNX Runtime Web, in Chromium, and compare it with Pillow.

It needs the halfpixel package, Pillow, chromium and npm. It exits with 1 if any byte differs.
"""

import json
import sys
import tempfile
from pathlib import Path

import halfpixel
import numpy as np
from PIL import Image
from recording.browser import VERSION, browse, onnxruntime_web

SIZES = [(500, 375), (333, 640), (259, 256), (97, 41), (1280, 853)]
PAGE = """<!doctype html>
<script src="dist/ort.wasm.min.js"></script>
<script type="module">
  const session = ort.InferenceSession.create("pre.onnx");
  for (const [width, height] of SIZES) {
    const bytes = await (await fetch(`${width}x${height}.bin`)).arrayBuffer();
    const image = new ort.Tensor("uint8", new Uint8Array(bytes), [height, width, 3]);
    const result = await session
      .then((ready) => ready.run({ image }))
      .then((outputs) => Array.from(outputs.pixel_values.data), String);
    await fetch("result", { method: "POST", body: JSON.stringify(result) });
  }
</script>
"""


def main() -> int:
    random = np.random.default_rng(0)
    pictures = [random.integers(0, 256, (height, width, 3), np.uint8) for width, height in SIZES]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        site = Path(temporary)
        (site / "dist").symlink_to(onnxruntime_web())
        (site / "index.html").write_text(PAGE.replace("SIZES", json.dumps(SIZES)))
        halfpixel.export(site / "pre.onnx", like="pillow:bicubic", short_edge=256, crop=224)
        for (width, height), picture in zip(SIZES, pictures, strict=True):
            picture.tofile(site / f"{width}x{height}.bin")
        results = browse(site, len(SIZES))

    equal = 0
    for size, picture, result in zip(SIZES, pictures, results, strict=True):
        if isinstance(result, str):
            raise SystemExit(result)
        width, height = (256 * side // min(size) for side in size)
        left, top = (width - 224) // 2, (height - 224) // 2
        resized = Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC)
        equal += bytes(result) == resized.crop((left, top, left + 224, top + 224)).tobytes()
    print(f"ONNX Runtime Web {VERSION} gives Pillow's bytes at {equal} of {len(SIZES)} sizes")
    return int(equal != len(SIZES))


if __name__ == "__main__":
    sys.exit(main())
