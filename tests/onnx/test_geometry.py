"""A graph's sizes, offsets and mapping are those of `resize`, whose own are held by goldens."""

import halfpixel
import numpy as np
import pytest
from graphs import assert_same, exported, noise, random_sizes

NEAREST = {"like": "torch:nearest"}
# Squares, halves, thin ones, and those at which the lengths below lie on a tie.
TIES = [
    (1, 1),
    (1, 50),
    (50, 1),
    (32, 32),
    (64, 48),
    (48, 64),
    (64, 5),
    (64, 7),
    (33, 22),
    (40, 25),
]
SIZES = TIES + random_sizes(1, 30, 130)
ROUNDINGS = ("half_up", "half_even", "floor", "ceil")

IN_WHOLE_NUMBERS = [
    *({"size": "32x", "size_rounding": rounding} for rounding in ROUNDINGS),
    *({"multiple_of": 14, "size_rounding": rounding} for rounding in ROUNDINGS),
    *({"crop": "21x30", "crop_rounding": rule} for rule in ("floor", "half_even", "toward_zero")),
    *({"border": (3, 9, 0, 70), "pad_mode": mode} for mode in ("clamp", "reflect", "mirror")),
    *({"rotate": turn, "flip": "horizontal", "size": "x20"} for turn in (90, 180, 270)),
    {"flip": "vertical"},
    {"shape": (9, 17, 3)},
    {"shape": (9,), "axes": (1,)},
    {"short_edge": 24, "crop": 20},
    {"short_edge": 24, "max_edge": 40},
    {"short_edge": 16, "crop": "24x10", "fill": "1,2,3", "crop_at": "bottom-right"},
    {"fit": "32x24", "pad": "32x24", "fill": 114},
    {"fit": 48, "no_enlarge": True, "multiple_of": 4},
    {"cover": "20x30", "crop": "20x30"},
    {"crop": "square"},
    {"crop": "20x20+30+10"},
    {"pad": "square", "fill": "122,116,104", "pad_at": "left"},
    {"pad": "64x64+3+0"},
    {"pad_multiple": 16, "border": 1},
    {"color": "gray", "rotate": 90, "fit": 30, "pad": "square"},
    {
        "steps": [
            {"out_layout": "NCHW", "divide": 255},
            {"rotate": 90, "pad": "square", "fill": 0.5},
        ]
    },
    {"steps": [{"crop": "square"}, {"size": 16}, {"rotate": 90, "size": "9x7", "crop": 5}]},
    *({"crop": "21x30", "crop_rounding": rule} for rule in ("ceil", "halves")),
    *({"pad": "square", "pad_rounding": rule} for rule in ("half_even", "ceil", "halves")),
]
IN_FLOAT64 = [
    *({"scale": 0.35, "size_rounding": rounding} for rounding in ROUNDINGS),
    {"scale": 0.7},
    {"scale": (0.5, 1.5, 1)},
    {"crop": "87.5%"},
    {"short_edge": 24, "max_edge": 40, "max_edge_rule": "detr"},
    {"multiple_of": 4, "min_pixels": 900, "max_pixels": 3000},
    {"crop_rule": "tf_central,crop_pct=0.875"},
    {"crop_rule": "tf_efficientnet,size=24,of=28"},
    {"size_rule": "tf_fit,size=37x29", "pad_rule": "tf_canvas,size=37x29"},
    {"size_rule": "letterbox,size=64", "pad_rule": "letterbox_stride,size=64,multiple=8"},
    {"crop_rule": "trim,left=3,bottom=2", "pad_rule": "aspect_pad,size=4x3,even=true"},
    {"color": "gray", "luma": (1, 1, 1)},
    {"crop_rule": "slice,rows=0.25:-2,columns=-20:1000"},
]
BUDGET = "multiple=4,min_pixels=400,max_pixels=4000"
MODEL_RULES = f"""
    aria,edge=49,min_edge=16 at_least,size=40x20 blob_crop,size=30x20 donut,size=60x40
    dpt,size=48,step=8,keep_aspect=true faster_rcnn,edge=30,max_edge=50
    fit_floor,size=49,enlarge=false floor_multiple,multiple=8 gemma4,multiple=12,max_pixels=2500
    glm4v,{BUDGET},frames=2 glm_image,{BUDGET} idefics2,min_edge=20,max_edge=49 idefics3,edge=49
    idefics3_tiles,multiple=13 janus,edge=48,min_edge=4
    kimi,multiple=4,max_patches=100,max_edge=64 long_factor,edge=48
    nemotron,multiple=4,merge=2,min_patches=30,max_patches=200 ovis2_5,{BUDGET}
    paddleocr_vl,{BUDGET} perceiver,size=24,of=28,round=half_even pixtral,size=49,patch=4
    pp_lcnet,edge=16,multiple=2 pp_ocr_det,edge=64,max_edge=100,limit=min
    pp_ocr_rec,size=40x12,max_edge=100 qwen2_vl,{BUDGET} sam,edge=48 short_factor,edge=24
    siglip2,multiple=4,max_patches=64 swin2sr,multiple=8 textnet,edge=20,multiple=8
    thumbnail,size=32 timm_cover,size=20x30 timm_fit,size=20x30 tvp,edge=49
    vilt,edge=24,multiple=4 yolos,edge=48,max_edge=80 zoedepth height_factor,edge=24
    width_factor,edge=24 aspect_crop,size=4x3,round=half_even
    scaled,by=short,to=24,max_edge=40,only=shrink,round=half_up,multiple=4,snap=next
    at_most,size=40x20 east,max_edge=100 buckets,canvases=20x40:30x30:40x20,cover=true
    scaled,by=long,to=49,form=float32 scaled,by=width,to=49,form=divisor,only=enlarge
    scaled,by=area,to=900,round=none,multiple=4,snap=half_even
""".split()


def assert_maps_alike(matrices, mapping, note):
    for matrix, way in zip(matrices, ("forward", "inverse"), strict=True):
        x, y = mapping[way]["x"], mapping[way]["y"]
        linear = np.diag([x["scale"], y["scale"]])
        swaps = x.get("from", "x") == "y"
        expected = np.c_[linear[:, ::-1] if swaps else linear, [x["offset"], y["offset"]]]
        np.testing.assert_allclose(matrix, expected, 1e-5, 1e-4, err_msg=note)


def check(run, options, sizes, fails_alike=True):
    resizer = halfpixel.Resizer(layout="HWC", **options)
    compared = 0
    for size in sizes:
        x = noise(*size)
        try:
            expected = resizer.outputs(x)
        except ValueError:
            if fails_alike:
                with pytest.raises(Exception, match="Non-zero status code"):
                    run(x)
            continue
        first, mapping, *others = run(x)
        for ours, real in zip([first, *others], expected.values(), strict=True):
            assert_same(ours, real, size)
        assert_maps_alike(mapping, resizer.mapping(x), str(size))
        compared += 1
    assert compared >= len(sizes) / 5


@pytest.mark.parametrize("options", IN_WHOLE_NUMBERS + IN_FLOAT64, ids=str)
def test_any_size(tmp_path, options):
    check(exported(tmp_path, **NEAREST, **options), NEAREST | options, SIZES)


@pytest.mark.parametrize("rule", MODEL_RULES)
def test_a_models_own_rule(tmp_path, rule):
    options = {"like": "opencv:nearest", "size_rule": rule}
    check(exported(tmp_path, **options), options, SIZES)


@pytest.mark.parametrize("options", IN_WHOLE_NUMBERS[1::4], ids=str)
def test_any_size_in_openvino(tmp_path, options):
    run = exported(tmp_path, "openvino", **NEAREST, **options)
    check(run, NEAREST | options, SIZES[:20], fails_alike=False)


@pytest.mark.parametrize("options", IN_WHOLE_NUMBERS[12::4] + IN_FLOAT64[3::4], ids=str)
@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino", "opencv-dnn"])
def test_one_size(tmp_path, runtime, options):
    run = exported(tmp_path, runtime, from_size="53x41", **NEAREST, **options)
    check(run, NEAREST | options, [(53, 41)])


@pytest.mark.parametrize(
    "options",
    [
        {
            "fit": 32,
            "pad": 32,
            "outputs": "x=result:rank=4,m=mask,a=input_size,b=resized_size,s=scale",
        },
        {
            "pad_multiple": 8,
            "patches": "4,merge=2,frames=2",
            "outputs": "g=patch_grid_thw,p=patch_positions",
        },
        {
            "fit": 30,
            "multiple_of": 6,
            "patches": "6,count=30",
            "outputs": "m=patch_mask,g=patch_grid,n=patch_count",
        },
    ],
    ids=str,
)
def test_patches_and_further_outputs(tmp_path, options):
    check(exported(tmp_path, **NEAREST, **options), NEAREST | options, SIZES)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 8, "box": (1, 1, 5, 5), "like": "pillow"},
        {"tiles": 16},
        {"tiles": "ten_crop,size=9x8"},
        {"tiles": "views,poses=same:vertical:90"},
        {"spacing": 2, "from_spacing": 1},
    ],
    ids=str,
)
def test_what_needs_one_size_says_so(tmp_path, options):
    with pytest.raises(ValueError, match=r"only for one size.*give from_size"):
        halfpixel.export(tmp_path / "pre.onnx", **options)
    assert not list(tmp_path.iterdir())
    check(exported(tmp_path, from_size="53x41", fast=True, **options), options, [(53, 41)])
