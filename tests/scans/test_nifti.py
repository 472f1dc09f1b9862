"""SimpleITK and nibabel must both find each voxel where it belongs."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

SHAPE = 30, 26, 14
SLOPES = np.array([3.0, -5.0, 7.0])


def oblique(mirrored=False):
    affine = np.eye(4)
    turn = nibabel.eulerangles.euler2mat(0.3, -0.2, 2.5)
    affine[:3] = np.column_stack([turn * [-0.8 if mirrored else 0.8, 0.9, 2.5], [-31, 47.5, 12]])
    return affine


def ramp(affine, shape):
    """Each voxel's value is linear in its place, so a linear resize keeps that true."""
    return nibabel.affines.apply_affine(affine, np.stack(np.indices(shape), -1)) @ SLOPES


def itk_affine(image):
    """In NIfTI's world, where x and y run the other way."""
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return np.diag([-1, -1, 1, 1]) @ affine


LINEAR = "--mode linear --no-antialias"


@pytest.mark.parametrize(("mirrored", "forms"), [(False, (1, 2)), (True, (1, 0)), (True, (0, 1))])
@pytest.mark.parametrize(
    "flags",
    [
        f"--spacing 1.1,1.3,1.7 {LINEAR}",
        f"--scale 1.5 {LINEAR}",
        f"--shape 9,17,40 {LINEAR} --coord align_corners",
        f"--size 20x20 {LINEAR} --coord asymmetric --crop 12x14+3+1",
        f"--box 3.5,2,25,20 --size 30x30 {LINEAR}",
        "--spacing 1 --like itk:linear,tilt=0",
        "--scale 1.3 --like scipy,order=1",
        "--scale 1.3 --like torch:trilinear",
        "--flip horizontal --rotate 90",
        "--flip vertical --border 2,1,0,1",
        f"--rotate 270 --crop 20x22+1+4 --then --spacing 1,1.5,2 {LINEAR} --then --rotate 180",
    ],
)
def test_voxels_stay_in_place(halfpixel, flags, mirrored, forms):
    affine = oblique(mirrored)
    image = nibabel.Nifti1Image(ramp(affine, SHAPE), affine)
    image.set_qform(affine, forms[0])
    image.set_sform(affine, forms[1])
    image.to_filename("in.nii.gz")
    halfpixel("resize", "in.nii.gz", "-o", "out.nii.gz", *flags.split())

    result, itk = nibabel.load("out.nii.gz"), sitk.ReadImage("out.nii.gz")
    inner = (slice(3, -3),) * 3
    np.testing.assert_allclose(
        result.get_fdata()[inner], ramp(result.affine, result.shape)[inner], atol=2e-3
    )
    np.testing.assert_allclose(itk_affine(itk), result.affine, atol=1e-4)
    np.testing.assert_array_equal(sitk.GetArrayFromImage(itk).T, result.get_fdata())
    assert (result.header["qform_code"], result.header["sform_code"]) == forms
    if all(forms):
        np.testing.assert_allclose(result.get_qform(), result.get_sform(), atol=1e-4)


def test_a_qform_and_a_sheared_sform_each_keep_their_own_space(halfpixel):
    sheared = oblique() @ [[1.1, 0.2, 0, 5], [0, 1, 0.3, 0], [0, 0, 0.9, 0], [0, 0, 0, 1]]
    image = nibabel.Nifti2Image(np.zeros(SHAPE, np.int16), None)
    image.set_qform(oblique(True), "scanner")
    image.set_sform(sheared, "mni")
    image.to_filename("in.nii")
    halfpixel("resize", "in.nii", "-o", "out.nii", "--scale", 0.5)
    result = nibabel.load("out.nii")
    halving = nibabel.affines.from_matvec(2 * np.eye(3), [0.5] * 3)
    assert isinstance(result, nibabel.Nifti2Image)
    np.testing.assert_allclose(result.get_qform(), oblique(True) @ halving, atol=1e-9)
    np.testing.assert_allclose(result.get_sform(), sheared @ halving, atol=1e-9)


def test_simpleitks_resample_from_file_to_file(halfpixel):
    voxels = np.random.default_rng(0).normal(0, 300, (12, 40, 40)).astype(np.int16)
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing((0.8, 0.8, 2.5))
    image.SetOrigin((-10, 20, 30))
    sitk.WriteImage(image, "in.nii.gz")
    image = sitk.ReadImage("in.nii.gz")
    theirs = sitk.Resample(
        image, (32, 32, 30), outputOrigin=image.GetOrigin(), outputSpacing=(1, 1, 1)
    )
    sitk.WriteImage(theirs, "theirs.nii.gz")
    halfpixel("resize", "in.nii.gz", "-o", "ours.nii.gz", "--spacing", 1, "--like", "itk:linear")
    assert sitk.ReadImage("ours.nii.gz").GetSpacing() == (1, 1, 1)
    halfpixel("diff", "theirs.nii.gz", "ours.nii.gz")
    args = halfpixel.json("identify", "in.nii.gz", "theirs.nii.gz")["matches"][0]["args"]
    assert args[1].startswith("itk:linear")
    assert args[2:] == ["--spacing", "1,1,1"]


def placed_ct(direction):
    voxels = np.random.default_rng(0).normal(0, 300, (12, 40, 36)).astype(np.int16)
    voxels[:, :25] = -1024  # Truncation shows the last bits where it is flat.
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing((0.7, 0.7, 3))
    image.SetOrigin((-179.3, -204.651, -311.7))
    image.SetDirection(direction)
    sitk.WriteImage(image, "in.nii")
    return sitk.ReadImage("in.nii")


def resampled(image, method, spacing):
    size = np.rint(np.multiply(image.GetSize(), image.GetSpacing()) / spacing).astype(int)
    grid = image.GetOrigin(), spacing, image.GetDirection()
    return sitk.Resample(image, size.tolist(), sitk.Transform(), method, *grid)


AXIAL = 1, 0, 0, 0, 1, 0, 0, 0, 1


def test_a_spline_of_floats_truncates_as_simpleitks(halfpixel):
    image = sitk.Cast(placed_ct(AXIAL), sitk.sitkFloat64)
    theirs = sitk.GetArrayFromImage(resampled(image, sitk.sitkBSpline, (1.4,) * 3))
    flags = "--cast float64 --like itk:bspline --spacing 1.4 --dtype int16 --truncate"
    halfpixel("resize", "in.nii", "-o", "out.npy", *flags.split())
    np.testing.assert_array_equal(np.load("out.npy"), theirs.astype(np.int16))


@pytest.mark.parametrize("direction", [AXIAL, (0, 0, -1, 1, 0, 0, 0, -1, 0)])
@pytest.mark.parametrize(
    ("mode", "method", "spacing"),
    [("nearest", sitk.sitkNearestNeighbor, (0.7,) * 3), ("bspline", sitk.sitkBSpline, (1.4,) * 3)],
)
def test_itk_follows_the_files_origin(halfpixel, direction, mode, method, spacing):
    image = placed_ct(direction)
    flags = "--spacing", spacing[0], "--like", f"itk:{mode}"
    for before, given in [([], image), (["--crop", "30x30+5+7", "--then"], image[5:35, 7:37])]:
        halfpixel("resize", "in.nii", "-o", "ours.nii", *before, *flags)
        sitk.WriteImage(resampled(given, method, spacing), "theirs.nii")
        halfpixel("diff", "theirs.nii", "ours.nii")


METHODS = {
    "nearest": sitk.sitkNearestNeighbor,
    "linear": sitk.sitkLinear,
    "bspline": sitk.sitkBSpline,
}


@pytest.mark.parametrize(
    ("mode", "dtype", "spacing", "cause"),
    [
        ("nearest", "int16", 1.5, "halfway"),
        ("linear", "int16", 2, "levels of int16"),
        ("bspline", "int16", 2, "levels of int16"),
        ("linear", "float32", 0.5, "blank"),
        ("nearest", "int16", 1.37, None),
        ("nearest", "int16", 2, None),
        ("linear", "float32", 1.5, None),
        ("bspline", "float32", 1.37, None),
    ],
)
def test_an_oblique_scan_gets_itks_result_or_a_refusal(halfpixel, mode, dtype, spacing, cause):
    voxels = np.random.default_rng(0).normal(0, 300, (12, 30, 36)).astype(dtype)
    voxels[:, :15] = -1024
    image = sitk.GetImageFromArray(voxels)
    image.SetOrigin((-179.3, -204.651, -311.7))
    image.SetDirection(nibabel.eulerangles.euler2mat(0.3, -0.2, 2.5).ravel())
    sitk.WriteImage(image, "in.nii")
    theirs = resampled(sitk.ReadImage("in.nii"), METHODS[mode], (spacing,) * 3)
    words = "resize", "in.nii", "-o", "ours.npy", "--spacing", spacing, "--like"
    if cause:
        assert cause in halfpixel.refuses(*words, f"itk:{mode}")
    halfpixel(*words, f"itk:{mode},tilt=0" if cause else f"itk:{mode}")
    error = np.abs(np.load("ours.npy") - sitk.GetArrayFromImage(theirs)).max()
    assert (error > 4e-6 * np.abs(voxels).max()) == bool(cause)


@pytest.mark.parametrize("in_plane", [0.7, float(np.float32(0.7))])
def test_identify_follows_the_origin_and_a_size_that_was_kept(halfpixel, in_plane):
    theirs = resampled(placed_ct(AXIAL), sitk.sitkBSpline, (in_plane, in_plane, 0.9))
    sitk.WriteImage(theirs, "theirs.nii")
    args = halfpixel.json("identify", "in.nii", "theirs.nii")["matches"][0]["args"]
    assert args[1] == "itk:bspline"
    halfpixel("resize", "in.nii", "-o", "ours.nii", *args)
    halfpixel("diff", "theirs.nii", "ours.nii")


def test_scaled_series_vectors_and_colours(halfpixel):
    random = np.random.default_rng(0)
    series = nibabel.Nifti1Image(random.normal(size=(6, 5, 4, 3)), oblique(), dtype=np.int16)
    series.header.set_zooms((0.8, 0.9, 2.5, 1.5))
    series.header.set_xyzt_units("mm", "sec")
    series.to_filename("series.nii")
    halfpixel("resize", "series.nii", "-o", "out.nii", "--flip", "horizontal")
    result = nibabel.load("out.nii")
    assert (result.header.get_zooms()[3], result.header.get_xyzt_units()) == (1.5, ("mm", "sec"))
    expected = nibabel.load("series.nii").get_fdata()[::-1]
    np.testing.assert_allclose(result.get_fdata(), expected, rtol=1e-6)

    field = random.normal(size=(4, 5, 6, 3))
    sitk.WriteImage(sitk.GetImageFromArray(field, isVector=True), "field.nii")
    halfpixel("resize", "field.nii", "-o", "out.nii", "--crop", "3x2+1+1")
    assert np.array_equal(sitk.GetArrayFromImage(sitk.ReadImage("out.nii")), field[:, 1:3, 1:4])

    colours = random.integers(0, 256, (6, 5, 4, 3), np.uint8).view([(c, "u1") for c in "RGB"])[
        ..., 0
    ]
    nibabel.Nifti1Image(colours, oblique()).to_filename("rgb.nii")
    halfpixel("resize", "rgb.nii", "-o", "out.nii", "--flip", "vertical")
    assert np.array_equal(np.asarray(nibabel.load("out.nii").dataobj), colours[:, ::-1])


def test_python_reads_a_path_in_simpleitks_order(halfpixel):
    import halfpixel as package

    nibabel.Nifti1Image(ramp(oblique(), SHAPE), oblique()).to_filename("in.nii.gz")
    halfpixel("resize", "in.nii.gz", "-o", "out.nii", "--spacing", 2)
    expected = sitk.GetArrayFromImage(sitk.ReadImage("out.nii"))
    np.testing.assert_array_equal(package.Resizer(spacing=[2, 2, 2])("in.nii.gz"), expected)
