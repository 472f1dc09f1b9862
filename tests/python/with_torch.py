"""What needs a real torch. scripts/test-torch runs it, and nothing here is skipped."""

import halfpixel
import numpy as np
import pytest
import torch
from test_workers import run

VALUES = torch.arange(24.0).reshape(4, 6)
NEAREST = {"size": "12x8", "mode": "nearest"}
DOUBLED = np.kron(VALUES.numpy(), np.ones((2, 2)))


def negated_by_flag(values):
    tensor = torch.complex(values, values).conj().imag
    assert tensor.is_neg()
    return tensor


def test_a_negative_bit_counts():
    assert np.array_equal(halfpixel.resize(negated_by_flag(VALUES), **NEAREST), -DOUBLED)


def test_out_with_a_negative_bit_is_refused():
    with pytest.raises(ValueError, match="negative bit"):
        halfpixel.resize(VALUES, out=negated_by_flag(torch.ones(8, 12)), **NEAREST)


@pytest.mark.parametrize("part", [np.s_[:8], np.s_[::2]])
def test_out_tells_autograd(part):
    weight, batch = torch.ones(1, requires_grad=True), torch.ones(16, 12)
    loss = (weight * batch).sum()
    halfpixel.resize(VALUES, out=batch[part], **NEAREST)
    assert np.array_equal(batch[part], DOUBLED)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_out_may_come_from_inference_mode():
    with torch.inference_mode():
        out = torch.zeros(8, 12)
    halfpixel.resize(VALUES, out=out, **NEAREST)
    assert np.array_equal(out, DOUBLED)


def test_out_that_needs_a_gradient_is_refused():
    with pytest.raises(ValueError, match="requires grad"):
        halfpixel.resize(VALUES, out=torch.zeros(8, 12, requires_grad=True), **NEAREST)


@pytest.mark.parametrize("imports", ["torch, halfpixel", "halfpixel, torch"])
def test_data_loader(imports):
    run(f"""
import {imports}
torch.set_num_threads(3)
torch.rand(2000, 2000).sin()
before = thread_count()
y = resized()
assert thread_count() <= before, "the two did not share one pool"

class Photos(torch.utils.data.Dataset):
    resizer = halfpixel.Resizer(size="640x480")
    def __len__(self):
        return 4
    def __getitem__(self, index):
        before = thread_count()
        result = self.resizer(torch.from_numpy(x))
        assert thread_count() <= before
        assert np.array_equal(resized(threads=2), result)
        return result

# One batch for each worker: sending a batch starts threads of torch's own.
loader = torch.utils.data.DataLoader(
    Photos(), batch_size=2, num_workers=2, multiprocessing_context="fork", timeout=60
)
assert sum(np.array_equal(item, y) for batch in loader for item in batch) == 4
""")
