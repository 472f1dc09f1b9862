"""Settings that make a processor's results small, and settings that change what it does."""

from typing import Any

Settings = dict[str, Any]

# Sizes shrink by one factor, so that they keep their order.
LONGEST = 10
SCALED = ("size", "crop_size", "pad_size", "max_image_size", "min_image_size", "resize_short")
SMALL_BY_KEY: Settings = {
    "patch_size": 2,
    "size_divisor": 2,
    "spatial_factor": 2,
    "min_size": 2,
    "max_patches": 4,
    "max_num_patches": 24,
    "min_num_patches": 8,
    "max_soft_tokens": 70,
    "limit_side_len": 40,
    "max_image_width": 14,
    "apply_ocr": False,
}
BUDGET = {"size": {"shortest_edge": 24, "longest_edge": 70}}
GLM = {"size": {"shortest_edge": 48, "longest_edge": 140}}
TILES = {"size": {"height": 4, "width": 4}}
IDEFICS3 = {"size": {"longest_edge": 8}, "max_image_size": {"longest_edge": 4}}
CANVASES = {"image_grid_pinpoints": [[4, 8], [8, 4], [8, 8], [12, 4], [4, 12]]}
SMALL_BY_CLASS: dict[str, Settings] = {
    "Apertus1p5": {"size": {"min_pixels": 24, "max_pixels": 70}},
    "Aria": {"max_image_size": 490, "min_image_size": 100},
    "Cohere2Vision": TILES,
    "Emu3": {"min_pixels": 24, "max_pixels": 70},
    "Gemma4": {"patch_size": 1, "pooling_kernel_size": 1},
    "Gemma4Unified": {"patch_size": 1, "pooling_kernel_size": 1},
    "Glm46V": GLM,
    "Glm4v": GLM,
    "Glmga": GLM,
    "GotOcr2": TILES,
    "GraniteDocling": TILES,
    "Idefics": {"image_size": 9},
    "Idefics3": IDEFICS3,
    "Kimi_K25": {"size": {"max_height": 6, "max_width": 6}, "max_patches": 12},
    "LlavaNext": CANVASES | {"size": {"shortest_edge": 4}, "crop_size": 4},
    "LlavaOnevision": CANVASES | TILES,
    "Mllama": TILES,
    "Ovis2": TILES,
    "PPOCRV5ServerRec": {"size": {"height": 4, "width": 9}, "pad_size": {"height": 4, "width": 9}},
    "PPOCRV6SmallRec": {"size": {"height": 4, "width": 9}, "pad_size": {"height": 4, "width": 9}},
    "SmolVLM": IDEFICS3,
    "Yolos": {"size": {"shortest_edge": 18, "longest_edge": 33}},
}

# Tried on every class, whether or not it reads them.
GENERAL_CHANGES: list[Settings] = [
    {"do_resize": False},
    {"do_rescale": False},
    {"do_normalize": False},
    {"do_rescale": False, "do_normalize": False},
    {"do_normalize": True, "image_mean": [0.1, 0.4, 0.7], "image_std": [0.2, 0.3, 0.5]},
    {"rescale_factor": 1 / 127.5},
    {"do_center_crop": False},
    {"do_center_crop": True, "crop_size": {"height": 7, "width": 13}},
    {"do_pad": False},
    {"do_pad": True},
    {"do_pad": True, "pad_size": {"height": 45, "width": 52}},
    *({"resample": number} for number in range(6)),
    {"size": 9},
    {"size": [7, 11]},
    {"size": {"height": 12, "width": 8}},
    {"size": {"shortest_edge": 11}},
    {"size": {"longest_edge": 13}},
    {"size": {"shortest_edge": 35, "longest_edge": 47}},
    {"size": {"max_height": 9, "max_width": 14}},
    {"size": 9, "max_size": 12},
    {"size": 9, "default_to_square": False},
    {"min_pixels": 40, "max_pixels": 200},
    {"data_format": "channels_last", "image_seq_length": 577, "do_reduce_labels": True},
    dict.fromkeys(("do_center_crop", "do_pad", "do_convert_rgb", "do_normalize")),
]

# Tried on the classes that have the first key.
OWN_CHANGES: list[Settings] = [
    {"crop_pct": 0.7},
    {"crop_pct": None},
    {"size_divisor": 3, "do_pad": True},
    {"size_divisor": None},
    {"keep_aspect_ratio": True, "ensure_multiple_of": 3},
    {"keep_aspect_ratio": False, "ensure_multiple_of": 4},
    {"patch_size": 3},
    {"merge_size": 1},
    {"merge_size": 3},
    {"temporal_patch_size": 3},
    {"pooling_kernel_size": 2, "patch_size": 2},
    {"patch_expand_factor": 2},
    {"include_top": False},
    {"rescale_offset": True, "rescale_factor": 1 / 127.5},
    {"offset": False},
    {"do_flip_channel_order": False},
    {"do_thumbnail": False},
    {"do_align_long_axis": True},
    {"do_image_splitting": True, "return_row_col_info": True},
    {"do_image_splitting": False, "return_row_col_info": True},
    {"crop_to_patches": True, "use_covering_area_grid": False, "max_patches": 6},
    {"crop_to_patches": True, "min_patches": 2, "max_patches": 20},
    {"crop_to_patches": True, "max_patches": 1},
    {"crop_to_patches": False},
    {"max_image_tiles": 6},
    {"image_grid_pinpoints": [[6, 10], [10, 6], [9, 9]]},
    {"limit_type": "min"},
    {"limit_type": "resize_long", "max_side_limit": 35},
    {"resize_short": None},
    {"padding_value": 7},
    {"do_grayscale": True},
    {
        "do_pan_and_scan": True,
        "pan_and_scan_min_crop_size": 5,
        "pan_and_scan_max_num_crops": 3,
        "pan_and_scan_min_ratio_to_activate": 1.2,
    },
]


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        return {key: scaled(length, factor) for key, length in value.items()}
    return max(2, round(value * factor))


def small_settings(name: str, defaults: Settings) -> Settings:
    """What to change in a class's saved defaults, for results of about a hundred pixels."""
    small = {key: value for key, value in SMALL_BY_KEY.items() if defaults.get(key)}
    if "merge_size" in defaults:
        small |= BUDGET
    elif defaults.get("size"):
        factor = LONGEST / max(defaults["size"].values())
        small |= {key: scaled(defaults[key], factor) for key in SCALED if defaults.get(key)}
    return small | SMALL_BY_CLASS.get(name, {})


def own_changes(processor: Any) -> list[Settings]:
    return [change for change in OWN_CHANGES if hasattr(processor, next(iter(change)))]
