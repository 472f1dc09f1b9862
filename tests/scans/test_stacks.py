"""TIFF stacks, as tifffile writes and reads them."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile

LENGTHS = {"T": 2, "Z": 6, "C": 5, "Y": 8, "X": 10, "S": 3}
IMAGEJ = {"resolution": (1 / 0.25, 1 / 0.5), "imagej": True}
SIZES = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2000}


def stack_of(axes):
    shape = [LENGTHS[letter] for letter in axes]
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8 if "S" in axes else np.uint16)


def in_our_order(array, axes):
    return array.transpose([axes.index(letter) for letter in "TCZYXS" if letter in axes])


def opened(path):
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        return in_our_order(
            series.asarray(), series.axes
        ), file.imagej_metadata or file.ome_metadata


def doubled(array, axes):
    for axis, letter in enumerate(axes):
        array = array.repeat(2, axis) if letter in "ZYX" else array
    return in_our_order(array, axes)


@pytest.mark.parametrize("axes", ["YX", "ZYX", "CYX", "TYX", "ZCYX", "TZYX", "TZCYX", "TZYXS"])
@pytest.mark.parametrize("options", [{}, {"truncate": True, "byteorder": ">"}])
def test_imagej_stacks_keep_their_axes_and_calibration(halfpixel, axes, options):
    array = stack_of(axes)
    metadata = {"axes": axes, "spacing": 2, "unit": "um", "finterval": 0.5, "xorigin": 3}
    tifffile.imwrite("in.tif", array, metadata=metadata, **IMAGEJ, **options)
    spacing = "0.125,0.25,1" if "Z" in axes else "0.125,0.25"
    halfpixel("resize", "in.tif", "-o", "out.tif", "--spacing", spacing, "--mode", "nearest")
    result, said = opened("out.tif")
    np.testing.assert_array_equal(result, doubled(array, axes))
    assert (said["unit"], said["finterval"], said["xorigin"]) == ("micron", 0.5, 6)
    assert said["spacing"] == (1 if "Z" in axes else 2)
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].axes, file.pages[0].resolution) == (axes, (8, 4))
    planes = array.reshape(-1, *array.shape[axes.index("Y") :])
    halfpixel("resize", "in.tif", "-o", "last.npy", "--frame", len(planes) - 1)
    np.testing.assert_array_equal(np.load("last.npy"), planes[-1])


@pytest.mark.parametrize("axes", ["ZYX", "CZYX", "ZTCYX", "CTZYX", "ZYXS"])
def test_ome_stacks_in_any_order(halfpixel, axes):
    array = stack_of(axes)
    metadata = {"axes": axes, "PhysicalSizeZUnit": "nm", **SIZES}
    if "C" in axes:
        metadata["Channel"] = {"Name": ["DAPI & <more>", "b", "c", "d", "e"]}
    tifffile.imwrite("in.ome.tif", array, metadata=metadata, compression="zlib", tile=(16, 16))
    halfpixel(
        "resize", "in.ome.tif", "-o", "out.tif", "--spacing", "0.125,0.25,1", "--mode", "nearest"
    )
    result, xml = opened("out.tif")
    np.testing.assert_array_equal(result, doubled(array, axes))
    pixels = tifffile.xml2dict(xml)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in SIZES] == [0.125, 0.25, 1]
    assert "C" not in axes or pixels["Channel"][0]["Name"] == "DAPI & <more>"


def test_tifffiles_own_shapes(halfpixel):
    for axes, options in [
        ("ZYX", {"truncate": True}),
        ("CZYX", {}),
        ("ZCYX", {"metadata": {"axes": "ZCYX"}}),
    ]:
        tifffile.imwrite("in.tif", stack_of(axes), **options)
        halfpixel("resize", "in.tif", "-o", "out.npy")
        np.testing.assert_array_equal(np.load("out.npy"), in_our_order(stack_of(axes), axes))
    tifffile.imwrite("in.tif", stack_of("ZYX"), truncate=True)
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-1])
    assert "truncated" in halfpixel.refuses("resize", "in.tif", "-o", "out.npy")


def test_thumbnails_and_pyramids_are_no_slices(halfpixel):
    array = stack_of("ZYX")
    with tifffile.TiffWriter("thumbnails.tif") as file:
        for plane in array:
            file.write(plane[::2, ::2], subfiletype=1, metadata=None)
            file.write(plane, metadata=None)
    with tifffile.TiffWriter("pyramid.ome.tif") as file:
        file.write(array, subifds=1, metadata={"axes": "ZYX"})
        file.write(array[:, ::2, ::2], subfiletype=1)
    for name in "thumbnails.tif", "pyramid.ome.tif":
        halfpixel("resize", name, "-o", "out.npy")
        np.testing.assert_array_equal(np.load("out.npy"), array)
    with tifffile.TiffWriter("two.ome.tif") as file:
        file.write(array)
        file.write(array)
    assert "several images" in halfpixel.refuses("resize", "two.ome.tif", "-o", "out.npy")


def test_a_stack_goes_to_nifti_and_back(halfpixel):
    array = stack_of("TZCYX")
    metadata = {"axes": "TZCYX", "spacing": 2, "unit": "um", "finterval": 0.5}
    tifffile.imwrite("in.tif", array, metadata=metadata, **IMAGEJ)
    halfpixel("resize", "in.tif", "-o", "scan.nii")
    scan = nibabel.load("scan.nii")
    assert scan.header.get_zooms()[:4] == (0.25, 0.5, 2, 0.5)
    assert scan.header.get_xyzt_units() == ("micron", "sec")
    np.testing.assert_array_equal(scan.dataobj, array.transpose(4, 3, 1, 0, 2))
    for name in "back.tif", "back.ome.tif":
        halfpixel("resize", "scan.nii", "-o", name)
        halfpixel("diff", "in.tif", name)
    assert "<OME" in opened("back.ome.tif")[1]
