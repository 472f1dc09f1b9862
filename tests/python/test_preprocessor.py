"""Processor files, against what the real transformers gave for them in golden/processors."""

import json
import pickle
import sys
from pathlib import Path

import halfpixel
import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "scripts"))
from recording.case import Fill  # noqa: E402

PHOTO = np.random.default_rng(0).integers(0, 256, (50, 75, 3), dtype=np.uint8)
VIT = {"image_processor_type": "ViTImageProcessor", "size": 16}
QWEN = {"image_processor_type": "Qwen2VLImageProcessor"}


class Recorded:
    """One golden: a file's settings, a picture, and transformers' outputs by name."""

    def __init__(self, case, data):
        def array(entry):
            count = int(np.prod(entry["shape"]))
            flat = np.frombuffer(data, entry["dtype"], count, entry["offset"])
            return flat.reshape(entry["shape"])

        given = case["input"]
        noise = Fill(given["pattern"], given["seed"], given["low"], given["high"])
        self.picture = noise.generate(given["dtype"], tuple(given["shape"]))
        self.settings = case["request"]["preprocessor"]
        self.name = self.settings["image_processor_type"].removesuffix("ImageProcessor")
        self.like = case["request"].get("like")
        self.pixels = array(case["output"])
        self.further = {name: array(entry) for name, entry in case["further"].items()}

    def check(self, pixels):
        assert (pixels.shape, pixels.dtype) == (self.pixels.shape, self.pixels.dtype)
        allowed = 4e-6 * max(1, np.abs(self.pixels).max())
        np.testing.assert_allclose(pixels, self.pixels, rtol=0, atol=allowed)


def read_goldens(backend):
    path = ROOT / "golden" / "processors" / f"{backend}.json"
    data = path.with_suffix(".bin").read_bytes()
    return [Recorded(case, data) for case in json.loads(path.read_text())["cases"]]


GOLDENS = read_goldens("torchvision") + read_goldens("pil")


def recorded(name, like=None, having=None):
    return next(
        each
        for each in GOLDENS
        if (each.name, each.like) == (name, like) and (having is None or having in each.settings)
    )


@pytest.fixture
def saved(tmp_path):
    def save(settings, name="preprocessor_config.json"):
        path = tmp_path / name
        path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
        return path

    return save


def test_every_output_of_every_class_is_that_of_transformers(saved):
    assert len({golden.name for golden in GOLDENS}) >= 100
    for golden in GOLDENS:
        resizer = halfpixel.Resizer(preprocessor=saved(golden.settings), like=golden.like)
        (_, pixels), *further = resizer.outputs(Image.fromarray(golden.picture)).items()
        golden.check(pixels)
        assert dict(further).keys() == golden.further.keys()
        for name, array in further:
            np.testing.assert_array_equal(array, golden.further[name], strict=True)


def test_the_docs_list_just_the_classes_that_have_goldens():
    text = (ROOT / "docs" / "models.md").read_text().partition("These give only the pixels:")[2]
    plain, table = text.split("\n\n")[:2]
    cells = [plain.rstrip("."), *(row.split("|")[1] for row in table.splitlines()[2:])]
    listed = {name.strip() for cell in cells for name in cell.split(",")}
    assert {name.strip(" ¹") for name in listed} == {golden.name for golden in GOLDENS} | {"Aria"}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ViT", {"size": 10.0, "resample": 2.0}),
        ("ViT", {"image_processor_type": "ViTImageProcessorFast", "size": [10, 10]}),
        ("ViT", VIT | {"size": 10, "resample": None, "do_center_crop": None, "pad_size": None}),
        ("CLIP", {"feature_extractor_type": "CLIPFeatureExtractor", "size": 10, "crop_size": 10}),
        ("Detr", {"feature_extractor_type": "DetrFeatureExtractor", "size": 6, "max_size": 10}),
        ("Qwen2VL", QWEN | {"patch_size": 2, "min_pixels": 24, "max_pixels": 70}),
        (
            "Qwen2VL",
            QWEN
            | {"patch_size": 2, "min_pixels": 24, "max_pixels": 70}
            | {"size": {"min_pixels": 1, "max_pixels": 2}},
        ),
    ],
)
def test_other_spellings_of_the_same_settings(saved, name, settings):
    golden = recorded(name)
    resizer = halfpixel.Resizer(preprocessor=saved(settings))
    golden.check(resizer.outputs(golden.picture)["pixel_values"])


@pytest.mark.parametrize("name", ["CLIP", "Siglip"])
def test_keys_that_touch_no_pixels_are_passed_over(saved, name):
    """As in the files of Florence-2 and SigLIP."""
    golden = recorded(name)
    more = {"auto_map": {"AutoProcessor": "a.B"}, "image_seq_length": 577, "processor_class": "B"}
    more |= {"do_reduce_labels": True, "crop_pct": 0.5, "data_format": "channels_first"}
    golden.check(halfpixel.resize(golden.picture, preprocessor=saved(golden.settings | more)))


def test_a_folder_prefers_the_whole_processors_file(saved, tmp_path):
    clip, vit = recorded("CLIP"), recorded("ViT")
    saved({"image_processor": clip.settings}, "processor_config.json")
    clip.check(halfpixel.resize(clip.picture, preprocessor=tmp_path))
    stale = saved(vit.settings)
    clip.check(halfpixel.resize(clip.picture, preprocessor=tmp_path))
    vit.check(halfpixel.resize(vit.picture, preprocessor=stale))
    saved({"processor_class": "B"}, "processor_config.json")
    vit.check(halfpixel.resize(vit.picture, preprocessor=tmp_path))


def test_a_file_without_a_class_goes_by_its_model(saved, tmp_path):
    golden = recorded("ConvNext")
    saved({"size": golden.settings["size"]["shortest_edge"]})
    saved({"model_type": "resnet"}, "config.json")
    golden.check(halfpixel.resize(golden.picture, preprocessor=tmp_path))


@pytest.mark.parametrize(
    ("name", "having", "settings", "options"),
    [
        ("ViT", None, {}, {"size": "10x10"}),
        ("CLIP", None, {}, {"short_edge": 10, "crop": "10x10"}),
        ("Qwen2VL", "min_pixels", {"patch_size": 2}, {"min_pixels": 16, "max_pixels": 40}),
        ("Llava", "do_pad", {"do_pad": True}, {"short_edge": 10, "crop": "10x10"}),
        ("Sam", None, {}, {"size_rule": "sam,edge=10", "pad": "10x10"}),
        ("DeiT", None, {"size": 10}, {"crop": "9x9"}),
        ("Bit", None, {"size": 10, "do_center_crop": False}, {"crop": "10x10"}),
    ],
)
@pytest.mark.parametrize("like", [None, "pillow"])
def test_given_options_replace_the_files(saved, name, having, settings, options, like):
    golden = recorded(name, like, having)
    path = saved({"image_processor_type": f"{name}ImageProcessor", **settings})
    resizer = halfpixel.Resizer(preprocessor=path, like=like, **options)
    golden.check(resizer.outputs(golden.picture)["pixel_values"])


def test_a_class_with_one_back_end_uses_it_whichever_is_asked_for(saved):
    golden = recorded("Sam2")
    outputs = halfpixel.resize(golden.picture, preprocessor=saved(golden.settings), like="pillow")
    golden.check(outputs["pixel_values"])


def test_qwen2_vl_at_its_own_size(saved):
    outputs = halfpixel.resize(np.zeros((333, 500, 3), np.uint8), preprocessor=saved(QWEN))
    assert outputs["pixel_values"].shape == (864, 1176)
    assert outputs["image_grid_thw"].tolist() == [[1, 336 // 14, 504 // 14]]


def test_a_call_gives_a_dict_only_where_an_output_tells_something(saved):
    plain, padded = recorded("Detr"), recorded("Detr", having="pad_size")
    resizer = halfpixel.Resizer(preprocessor=saved(plain.settings))
    plain.check(resizer(plain.picture))
    assert list(resizer.outputs(plain.picture)) == ["pixel_values", "pixel_mask"]
    plain.check(
        halfpixel.resize(plain.picture, preprocessor=saved(plain.settings), reader="pillow")
    )
    boxed = halfpixel.resize(plain.picture, preprocessor=saved(plain.settings), pad="12x12")
    assert boxed.shape == (1, 3, 12, 12)
    assert list(halfpixel.resize(PHOTO, outputs="seen=mask")) == ["pixel_values", "seen"]

    out = np.empty_like(padded.pixels)
    outputs = halfpixel.resize(padded.picture, preprocessor=saved(padded.settings), out=out)
    assert outputs["pixel_values"] is out
    padded.check(out)
    assert np.array_equal(outputs["pixel_mask"], padded.further["pixel_mask"])


@pytest.mark.parametrize("mode", ["L", "LA", "RGBA"])
def test_load_image_gives_three_channels_without_normalising_too(saved, mode):
    path, white = saved(VIT | {"do_normalize": False}), Image.new(mode, (9, 9), "white")
    result = halfpixel.resize(white, preprocessor=path)
    assert result.shape == (1, 3, 16, 16)
    assert (result == 1).all()
    assert halfpixel.resize(white, preprocessor=path, reader="pillow").shape[1] == len(mode)


@pytest.mark.parametrize(("converts", "expected"), [(True, 1), (False, -1)])
def test_a_transparent_black_array_is_white_if_the_processor_converts(saved, converts, expected):
    path = saved(VIT | {"do_convert_rgb": converts})
    result = halfpixel.resize(np.zeros((9, 9, 4), np.uint8), preprocessor=path)
    assert result.shape == (1, 3, 16, 16)
    assert (result == expected).all()


def test_a_resizer_outlives_the_file_and_resize_rereads_it(saved):
    resizer = halfpixel.Resizer(preprocessor=saved(VIT))
    assert halfpixel.resize(PHOTO, preprocessor=str(saved(VIT))).shape[-1] == 16
    assert halfpixel.resize(PHOTO, preprocessor=str(saved(VIT | {"size": 8}))).shape[-1] == 8
    assert pickle.loads(pickle.dumps(resizer))(PHOTO).shape[-1] == 16


def of_class(name, **settings):
    return {"image_processor_type": f"{name}ImageProcessor", **settings}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (of_class("Nougat"), "'NougatImageProcessor' is not reproduced; halfpixel identify"),
        (of_class("ViTMine"), "'ViTMineImageProcessor' is not reproduced"),
        (VIT | {"do_sharpen": True}, "'do_sharpen' as true is not reproduced for ViT; .*identify"),
        (of_class("Donut", do_align_long_axis=True), "'do_align_long_axis'"),
        (of_class("Aria", split_image=True), "'split_image'"),
        (of_class("Owlv2", do_rescale=False), "'do_rescale' as false"),
        (of_class("Fuyu", padding_mode="reflect"), "'padding_mode'"),
        (VIT | {"size": {"longest_edge": 9}}, "'size' as"),
        (VIT | {"size": {"shortest_edge": 9, "height": 9}}, "'size' as"),
        (VIT | {"size": "224"}, "size holds"),
        (VIT | {"size": 22.5}, "size holds"),
        (VIT | {"do_center_crop": True}, "crop_size"),
        (VIT | {"do_resize": "false"}, "do_resize must be true or false"),
        (VIT | {"image_mean": ["0.5"]}, "image_mean must be"),
        (VIT | {"rescale_factor": 0}, "rescale_factor"),
        (VIT | {"resample": 9}, "resample is 9"),
        (QWEN | {"patch_size": 2**40, "merge_size": 2**40}, "too large"),
        (QWEN | {"patch_size": "14 --size 3"}, "patch_size holds"),
        (of_class("LlavaNext", image_grid_pinpoints=[[1]]), "image_grid_pinpoints must be"),
        (of_class("Mllama", max_image_tiles=10**6), "max_tiles"),
        ({"size": 256, "crop_size": 224}, "no image_processor_type"),
        ({"hidden_size": 768}, "no image_processor_type"),
        ("[]", "JSON object"),
        ('{"size": 2', "line 1"),
    ],
)
def test_what_is_not_reproduced_is_refused_by_name(saved, settings, cause):
    with pytest.raises(ValueError, match=f"preprocessor_config.json: .*{cause}"):
        halfpixel.Resizer(preprocessor=saved(settings))
