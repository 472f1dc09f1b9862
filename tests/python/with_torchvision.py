"""halfpixel.torch beside a real torchvision.

scripts/test-torch runs it with Debian's, which has no v2; scripts/check_torchvision.py runs it all.
"""

import copy
import multiprocessing
import os
import pickle
import runpy

import halfpixel
import numpy as np
import pytest
import torch
from composes import (
    MEAN,
    STD,
    assert_agree,
    assert_same,
    decoded,
    encoded,
    partly_fused,
    picture,
    tail,
    tv_tensors,
    v1,
    v2,
    wholly_fused,
)
from halfpixel import _torch_batches
from halfpixel.torch import Transform, from_torchvision
from PIL import Image, ImageOps
from test_workers import run
from torchvision.models import ResNet50_Weights

APIS = [v1, v2] if v2 else [v1]
needs_v2 = pytest.mark.skipif(v2 is None, reason="this torchvision has no v2")
EVALUATION = {"like": "torchvision:bilinear,input=pil", "short_edge": 64, "crop": 56}


def cases(make):
    return [
        pytest.param(compose, id=f"{api.__name__}-{name}")
        for api in APIS
        for name, compose in make(api).items()
    ]


@pytest.mark.parametrize("compose", cases(wholly_fused) + cases(partly_fused))
def test_the_same_results_for_the_same_seed(compose):
    fused = pickle.loads(pickle.dumps(from_torchvision(compose)))
    for seed in range(4):
        assert_agree(fused, compose, seed, (picture(seed),))
        file = encoded(picture(seed))
        assert_agree(fused, compose, seed, (file,), (decoded(file),))


@pytest.mark.parametrize("compose", cases(wholly_fused))
def test_no_transform_is_called_where_all_are_fused(compose, monkeypatch):
    fused = from_torchvision(compose)
    monkeypatch.setattr(torch.nn.Module, "__call__", None)
    monkeypatch.setattr(v1.ToTensor, "__call__", None)
    monkeypatch.setattr(Image, "open", None)
    assert fused(encoded(picture(0))).dtype == fused(picture(1)).dtype == torch.float32


@pytest.mark.parametrize("mode", ["L", "1", "P", "RGBA", "LA", "CMYK", "I"])
def test_pictures_and_files_of_other_modes(mode):
    compose = v1.Compose([v1.RandomResizedCrop(24), v1.Pad(1), v1.ToTensor()])
    fused, image = from_torchvision(compose), picture(5).convert(mode)
    assert_agree(fused, compose, 0, (image,))
    for form in {"L": ("JPEG", "PNG", "BMP"), "CMYK": ("JPEG",)}.get(mode, ("PNG", "TIFF")):
        file = encoded(image.convert("I;16") if (mode, form) == ("I", "PNG") else image, form)
        assert_agree(fused, compose, 0, (file,), (decoded(file),))


def test_a_damaged_file_fares_as_under_pillow(tmp_path):
    compose = wholly_fused(v1)["evaluation"]
    fused, file = from_torchvision(compose), encoded(picture(0))
    cut = file[: len(file) // 2]
    (tmp_path / "ended.jpg").write_bytes(cut + b"\xff\xd9")
    assert_agree(fused, compose, 0, (tmp_path / "ended.jpg",), (decoded(cut + b"\xff\xd9"),))
    with pytest.raises(OSError, match="truncated"):
        fused(cut)
    with pytest.raises(OSError, match="truncated"):
        from_torchvision(v1.CenterCrop(2))(file[:-20])
    with pytest.raises(FileNotFoundError):
        fused(tmp_path / "missing.jpg")
    (tmp_path / "text.jpg").write_text("no picture")
    with pytest.raises(OSError, match=r"text\.jpg"):
        fused(tmp_path / "text.jpg")


@pytest.mark.parametrize("api", APIS)
def test_torchvisions_own_decoder(api):
    steps = [api.RandomCrop(48), api.Resize(32, antialias=True), api.RandomHorizontalFlip()]
    compose = api.Compose([*steps, api.ConvertImageDtype(torch.float), api.Normalize(MEAN, STD)])
    fused = from_torchvision(compose, reader="torchvision")
    for seed, (mode, form) in enumerate([("RGB", "JPEG"), ("L", "JPEG"), ("RGBA", "PNG")]):
        file = encoded(picture(seed).convert(mode), form)
        assert_agree(fused, compose, seed, (file,), (decoded(file, "torchvision"),))


@pytest.mark.parametrize("name", ["jitter", "erasing", "grey"])
@pytest.mark.parametrize("workers", [0, 1])
def test_collate_gives_the_batches_of_a_data_set_that_transforms(name, workers):
    compose = v1.Compose([v1.Resize((40, 50)), partly_fused(v1)[name]])
    samples = [(encoded(picture(k)), k, {"name": str(k)}) for k in range(5)]

    def theirs(batch):
        return torch.utils.data.default_collate([(compose(decoded(x)), *y) for x, *y in batch])

    def batches(collate):
        torch.manual_seed(0)
        return list(
            torch.utils.data.DataLoader(samples, 3, num_workers=workers, collate_fn=collate)
        )

    assert_same(batches(from_torchvision(compose).collate), batches(theirs))


@pytest.mark.parametrize("change", [None, lambda x: x * 2, lambda x: x[1:], torch.Tensor.squeeze_])
def test_a_workers_memory_is_used_again_only_when_nothing_refers_to_it(change):
    fused = from_torchvision(v1.Compose([v1.Grayscale(), v1.Resize((8, 8)), v1.ToTensor()]))
    pictures = [picture(k) for k in range(60)]
    change = change or (lambda x: x)

    def collate(samples):
        batch = fused.collate(samples)
        return change(batch), batch.data_ptr()

    held, places = {}, set()
    loader = torch.utils.data.DataLoader(pictures, 2, num_workers=1, collate_fn=collate)
    for k, (batch, place) in enumerate(loader):
        places.add(place)
        if k % 10 == 0:
            held[k] = batch[-1]
    for k, view in held.items():
        assert_same(view, change(fused.collate(pictures[2 * k : (2 * k) + 2]))[-1])
    assert len(places) <= 12


SMALL = from_torchvision(v1.Compose([v1.Resize((8, 8)), v1.ToTensor()]))


def small_batches(collate=SMALL.collate):
    pictures = [picture(k) for k in range(12)]
    return torch.utils.data.DataLoader(pictures, 1, num_workers=1, collate_fn=collate)


def test_a_batch_that_is_sent_twice_lasts():
    class Echo(torch.utils.data.IterableDataset):
        def __iter__(self):
            for k in range(12):
                yield from [SMALL.collate([picture(k)])] * 2

    loader = torch.utils.data.DataLoader(Echo(), None, num_workers=1)
    held = [batch for k, batch in enumerate(loader) if k % 2]
    assert_same(torch.cat(held), SMALL.collate([picture(k) for k in range(12)]))


def test_a_batch_that_a_forked_child_holds_lasts():
    batches, context = iter(small_batches()), multiprocessing.get_context("fork")
    batch, ended = next(batches), context.Event()

    def compare(held, expected):
        ended.wait(60)
        os._exit(not np.array_equal(held, expected))

    child = context.Process(target=compare, args=(batch, batch.clone()))
    child.start()
    del batch
    assert sum(1 for _ in batches) == 11
    ended.set()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_worker_may_copy_its_batch(copied):
    batches = small_batches(lambda samples: copied(SMALL.collate(samples)))
    assert_same(next(iter(batches)), SMALL.collate([picture(0)]))


def test_batches_need_nothing_that_only_linux_has(monkeypatch):
    monkeypatch.delattr(os, "memfd_create")
    monkeypatch.delattr(os, "register_at_fork")
    monkeypatch.delattr(multiprocessing.reduction, "DupFd")
    monkeypatch.setattr(torch.utils.data, "get_worker_info", object)
    module = runpy.run_path(_torch_batches.__file__, run_name="halfpixel.elsewhere")
    assert type(module["new_batch"]((2, 3), np.uint8)[0]) is torch.Tensor


def turned(image, form, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return encoded(image, form, exif=exif)


def with_exif_last(png):
    start = png.index(b"eXIf") - 4
    end = start + 12 + int.from_bytes(png[start : start + 4], "big")
    return png[:start] + png[end:-12] + png[start:end] + png[-12:]


@pytest.mark.parametrize("before", [[], [v1.Resize(30)]])
def test_a_files_exif_data_reaches_the_other_transforms(before):
    compose = v1.Compose([*before, ImageOps.exif_transpose, v1.ToTensor()])
    jpeg, png = (turned(picture(0), form, 6) for form in ("JPEG", "PNG"))
    for file in (jpeg, png, with_exif_last(png)):
        assert_agree(from_torchvision(compose), compose, 0, (file,), (decoded(file),))


def test_collate_with_a_damaged_file_and_with_results_of_two_shapes():
    compose, file = wholly_fused(v1)["evaluation"], encoded(picture(0))
    files = [file, file[: len(file) // 2] + b"\xff\xd9"]
    expected = torch.stack([compose(decoded(one)) for one in files])
    assert_same(from_torchvision(compose).collate(files), expected)
    with pytest.raises(RuntimeError, match="equal size"):
        from_torchvision(v1.ToTensor()).collate([picture(0), picture(1)])


def test_the_transforms_of_pretrained_weights():
    preset = ResNet50_Weights.DEFAULT.transforms()
    for x in (picture(0), v1.functional.pil_to_tensor(picture(0))):
        assert_agree(from_torchvision(preset), preset, 0, (x,))


def test_a_hook_runs_and_a_changed_size_counts():
    resize, crop = v1.Resize(40), v1.CenterCrop(20)
    resize.register_forward_hook(lambda _module, _inputs, result: ImageOps.invert(result))
    compose = v1.Compose([resize, crop, v1.ToTensor()])
    fused = from_torchvision(compose)
    crop.size = (30, 30)
    assert_agree(fused, compose, 0, (picture(0),))


def test_without_a_reader_the_first_transform_gets_the_file():
    compose, file = v1.Compose([decoded, v1.Resize(20), v1.ToTensor()]), encoded(picture(0))
    assert_agree(from_torchvision(compose, reader=None), compose, 0, (file,))


def target_for(image):
    size = (image.height, image.width)
    boxes = [[5.0, 6, 30, 40], [0, 0, 4, 3], [20, 25, 49, 48]]
    return {
        "boxes": tv_tensors.BoundingBoxes(boxes, format="XYXY", canvas_size=size),
        "masks": tv_tensors.Mask(np.asarray(image).transpose(2, 0, 1) % 5),
        "labels": torch.tensor([1, 2, 3]),
        "name": "cat",
    }


@needs_v2
@pytest.mark.parametrize("name", ["evaluation", "training", "cifar", "crop that pads", "nested"])
def test_v2_samples_with_masks_and_boxes(name):
    compose = v2.Compose([wholly_fused(v2)[name], v2.SanitizeBoundingBoxes(), v2.ToPureTensor()])
    fused = from_torchvision(compose)
    for seed in range(4):
        image, file = picture(seed), encoded(picture(seed))
        target = target_for(image)
        assert_agree(fused, compose, seed, (image, target))
        assert_agree(fused, compose, seed, ({"image": v2.functional.to_image(image), **target},))
        assert_agree(fused, compose, seed, (file, target), (decoded(file), target))


@needs_v2
def test_v2_samples_that_are_left_to_torchvision():
    compose, image = wholly_fused(v2)["training"], picture(0)
    batch = torch.stack([v2.functional.pil_to_tensor(image)] * 2)
    for sample in [(image, image), (batch,), (tv_tensors.Video(batch), 3), (torch.ones(2), image)]:
        assert_agree(from_torchvision(compose), compose, 0, sample)


def test_transform_takes_every_kind_of_picture(tmp_path):
    transform = pickle.loads(pickle.dumps(Transform(**EVALUATION, divide=255, mean=MEAN, std=STD)))
    image, path = picture(0), tmp_path / "x.png"
    image.save(path)
    expected = wholly_fused(v1)["evaluation"](image)
    tensor = v1.functional.pil_to_tensor(image)
    for x in (path, str(path), path.read_bytes(), image, np.asarray(image), tensor):
        assert_same(transform(x), expected)
    assert_same(transform(torch.stack([tensor] * 2)), torch.stack([expected] * 2))
    assert_same(transform(image, 7), (expected, 7))


def test_transform_gives_chw_unless_told_otherwise():
    assert Transform(preset="imagenet")(picture(0)).shape == (3, 224, 224)
    assert Transform(size=8)(picture(0).convert("L")).shape == (1, 8, 8)
    assert Transform(size=8, out_layout="NHWC")(picture(0)).shape == (1, 8, 8, 3)
    assert Transform(size=8, patches=4)(picture(0)).shape == (4, 48)


def test_transform_takes_a_mask_boxes_and_keypoints_along():
    transform = Transform(crop="40x20+10+0", border=(0, 10), flip="horizontal", mask_fill=255)
    image = Image.new("RGB", (60, 20))
    labels = np.zeros((20, 60), np.uint8)
    labels[5:10, 20:55] = 3
    palette = Image.fromarray(labels)
    palette.putpalette(range(30))
    expected = np.full((40, 40), 255)
    expected[10:30] = labels[:, ::-1][:, 10:50]
    boxes, points = [[20, 5, 55, 10], [0, 0, 5, 5]], [[20, 5, 2], [55, 5, 2]]
    for mask in (labels, torch.from_numpy(labels).long(), palette, encoded(palette, "PNG")):
        x, moved, new_boxes, new_points = transform(image, mask=mask, boxes=boxes, keypoints=points)
        assert x.shape == (3, 40, 40)
        assert np.array_equal(moved, expected)
        assert new_boxes.tolist() == [[0, 15, 30, 20], [0, 0, 0, 0]]
        assert new_points.tolist() == [[30, 15, 2], [-5, 15, 0]]
        assert np.array_equal(transform(image, mask)[1], expected)
    _, target = transform(image, {"boxes": torch.tensor(boxes), "masks": labels[None], "id": 4})
    assert_same(target["boxes"], new_boxes)
    assert np.array_equal(target["masks"][0], expected)
    assert target["id"] == 4
    with pytest.raises(ValueError, match="the mask is 20x60, and its picture is 60x20"):
        transform(image, mask=labels.T)


def test_a_mask_takes_its_pictures_orientation():
    stored = picture(0).convert("L").resize((30, 20))
    transform, file = Transform(scale=2, mode="nearest"), turned(stored, "PNG", 6)
    for mask in (stored, file, stored.rotate(-90, expand=True)):
        x, moved = transform(file, mask=mask)
        assert x.shape == (1, 60, 40)
        assert np.array_equal(moved, x[0])


@pytest.mark.parametrize(
    ("drawn_on", "box"),
    [("upright", [0, 0, 6, 4]), (None, [0, 0, 6, 4]), ("stored", [54, 36, 60, 40])],
)
def test_drawn_on_tells_where_no_size_does(drawn_on, box):
    file = turned(picture(0).resize((30, 20)), "PNG", 3)
    assert Transform(scale=2, drawn_on=drawn_on)(file, boxes=[[0, 0, 3, 2]])[1].tolist() == [box]


def test_boxes_are_upright_unless_a_size_or_a_mask_says_otherwise():
    def moved(tag, boxes, **mask):
        file = turned(picture(0).resize((30, 20)), "PNG", tag)
        return Transform(scale=2)(file, boxes=boxes, **mask)[-1].tolist()

    box, upright, stored = [[0, 0, 3, 2]], [[0, 0, 6, 4]], [[36, 0, 40, 6]]
    assert moved(6, box) == upright
    for size, expected in [((30, 20), upright), ((20, 30), stored)]:
        assert moved(6, box, mask=np.zeros(size, np.uint8)) == expected
        if tv_tensors is not None:
            sized = tv_tensors.BoundingBoxes(box, format="XYXY", canvas_size=size)
            assert moved(6, sized) == expected
    assert moved(3, box, mask=np.zeros((20, 30), np.uint8)) == [[54, 36, 60, 40]]


def test_masks_in_colour():
    stored = picture(0).resize((30, 20))
    transform, file = Transform(scale=2, mode="nearest"), turned(stored, "PNG", 6)
    x, from_file = transform(file, mask=encoded(stored, "PNG"))
    assert np.array_equal(from_file, x)
    upright = np.asarray(stored.rotate(-90, expand=True))
    assert np.array_equal(transform(file, mask=upright)[1], x.permute(1, 2, 0))


def test_nothing_that_is_named_stays_behind():
    transform, image = Transform(scale=2), Image.new("RGB", (3, 2))
    box = torch.tensor([0, 0, 2, 1])
    assert transform(image, boxes=box)[1].tolist() == [0, 0, 4, 2]
    assert transform(image, {"boxes": box.numpy()})[1]["boxes"].tolist() == [0, 0, 4, 2]
    assert transform(image, keypoints=torch.tensor([1, 1, 2]))[1].tolist() == [2, 2, 2]
    assert transform(image, mask=[[1, 2, 3], [4, 5, 6]])[1].shape == (4, 6)
    with pytest.raises(ValueError, match="not 6 numbers"):
        transform(image, keypoints=[[1, 1, 2, 2, 1, 2]])


@pytest.mark.parametrize("api", APIS)
def test_later_transforms_work(api):
    later = [api.RandomHorizontalFlip(1), api.Normalize(MEAN, STD)]
    ours = api.Compose([Transform(**EVALUATION, divide=255), *later])
    theirs = api.Compose([api.Resize(64), api.CenterCrop(56), v1.ToTensor(), *later])
    assert_agree(ours, theirs, 0, (picture(0),))


@needs_v2
def test_later_transforms_move_what_transform_returns():
    image = v2.functional.to_image(picture(0).resize((64, 96)))
    target = target_for(picture(0).resize((64, 96)))
    ours = Transform(size="32x24", like="torchvision:nearest-exact")
    later = [v2.RandomHorizontalFlip(1), *tail(v2)]
    theirs = v2.Compose([v2.Resize((24, 32), v1.InterpolationMode.NEAREST_EXACT), *later])
    x, moved = v2.Compose([ours, *later])(image, target)
    expected_x, expected = theirs(image, target)
    assert_same(x, expected_x)
    assert torch.allclose(moved["boxes"], expected["boxes"])
    assert moved["boxes"].canvas_size == (24, 32)
    assert torch.equal(moved["masks"], ours(image).flip(-1) % 5)
    _, mask = v2.Compose([ours, later[0]])(image, Image.fromarray(target["masks"][0].numpy()))
    assert torch.equal(mask, moved["masks"][0])


def test_data_loader_workers_under_fork_and_spawn(tmp_path):
    run(f"""
import torch, torchvision
from halfpixel.torch import Transform, from_torchvision
from PIL import Image
from torchvision import transforms as T

os.mkdir("{tmp_path}/cats")
for k in range(2):
    Image.fromarray(x[k * 100 :]).save(f"{tmp_path}/cats/{{k}}.jpg")
compose = T.Compose([T.RandomResizedCrop(500), T.RandomHorizontalFlip(), T.ToTensor()])
ours = T.Compose([from_torchvision(compose), Transform(size=400)])
theirs = T.Compose([compose, Transform(size=400)])
torch.set_num_threads(3)
torch.rand(2000, 2000).sin()
ours("{tmp_path}/cats/0.jpg")

def batch(context, transform, **options):
    folder = torchvision.datasets.ImageFolder("{tmp_path}", transform, **options)
    torch.manual_seed(0)
    loader = torch.utils.data.DataLoader(
        folder, batch_size=2, num_workers=1, multiprocessing_context=context, timeout=120
    )
    return next(iter(loader))[0]

expected = batch("fork", theirs)
assert torch.equal(batch("fork", ours, loader=str), expected)
assert torch.equal(batch("spawn", ours, loader=str), expected)
""")


def test_the_package_itself_needs_no_torch():
    assert halfpixel.torch.Transform is Transform
    run("import sys, halfpixel; resized(); assert 'torch' not in sys.modules")
