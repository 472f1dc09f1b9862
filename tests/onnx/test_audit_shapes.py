"""The shapes that audit works out, against those that ONNX Runtime gives."""

import halfpixel
import numpy as np
import onnx
import pytest
from runtimes import load

# Each makes t from x, which is (2, 4, H, W). w is (4, 2, 3, 3).
BODIES = {
    "conv": "t = Conv<strides=[2,3], pads=[1,0,2,1], dilations=[2,1], group=2>(x, w)",
    "conv_same": 't = Conv<strides=[2,3], auto_pad="SAME_UPPER", group=2>(x, w)',
    "deconv": "t = ConvTranspose<strides=[2,3], pads=[1,0,0,2], output_padding=[1,2]>(x, w)",
    "deconv_same": 't = ConvTranspose<strides=[2,2], auto_pad="SAME_LOWER", group=2>(x, w)',
    "pool_ceil": "t = MaxPool<kernel_shape=[2,3], strides=[2,3], pads=[1,1,1,1], ceil_mode=1>(x)",
    "pool": "t = AveragePool<kernel_shape=[3,3], strides=[2,2]>(x)",
    "global": "t = GlobalAveragePool(x)",
    "mean": "a = Constant<value_ints=[-1]>() t = ReduceMean(x, a)",
    "shuffle": "t = DepthToSpace<blocksize=2>(x)",
    "concat": "u = Sigmoid(x) t = Concat<axis=-2>(x, u, x)",
    "split": "u, t = Split<axis=3, num_outputs=2>(x)",
    "slice": """s = Constant<value_ints=[-2, 1]>() e = Constant<value_ints=[-9999, 9999]>()
        a = Constant<value_ints=[3, 2]>() k = Constant<value_ints=[-2, 3]>()
        t = Slice(x, s, e, a, k)""",
    "tile": "r = Constant<value_ints=[1, 1, 2, 3]>() t = Tile(x, r)",
    "broadcast": "u = GlobalMaxPool(x) v = Mul(u, x) c = Less(v, u) t = Where(c, u, v)",
    "matmul": "u = Transpose<perm=[0,1,3,2]>(x) t = MatMul(u, x)",
    "einsum": 't = Einsum<equation="nchw, ndhw -> nhcd">(x, x)',
    "tokens": """f = Constant<value_ints=[0, 0, -1]>() u = Reshape(x, f)
        s = Shape<start=2>(x) r = Constant<value_ints=[-1, 2]>() d = Concat<axis=0>(r, s)
        t = Reshape(u, d)""",
    "squeeze": """i = Constant<value_int=1>() u = Gather<axis=1>(x, i)
        a = Constant<value_ints=[0, -1]>() v = Unsqueeze(u, a)
        b = Constant<value_ints=[0]>() t = Squeeze(v, b)""",
    "pad_as_torch": """s = Shape<start=2>(x) k = Constant<value_ints=[8]>() m = Mod(s, k)
        d = Sub(k, m) n = Constant<value_ints=[6]>() z = ConstantOfShape<value=int64[1]{0}>(n)
        c = Concat<axis=0>(d, z) q = Constant<value_ints=[-1, 2]>() r = Reshape(c, q)
        f = Constant<value_ints=[-1]>() e = Constant<value_ints=[-99]>()
        a = Constant<value_ints=[0]>() b = Slice(r, f, e, a, f) g = Transpose(b)
        p = Reshape(g, f) t = Pad(x, p)""",
    "float_lengths": """s = Shape(x) f = Cast<to=1>(s)
        k = Constant<value_floats=[1.0, 1.0, 0.7, 1.3]>()
        m = Mul(f, k) g = Floor(m) n = Cast<to=7>(g) t = Resize(x, , , n)""",
    "aspect": """n = Constant<value_ints=[20, 20]>()
        t = Resize<axes=[2, 3], keep_aspect_ratio_policy="not_smaller">(x, , , n)""",
    "expand": """s = Shape(x) one = Constant<value_int=1>() i = Constant<value_int=3>()
        n = Gather(s, i) r = Range(one, n, i) f = Cast<to=1>(r)
        d = Constant<value_ints=[1, 2, 5, 1]>() t = Expand(f, d)""",
    "branch": """s = Shape<start=3>(x) k = Constant<value_ints=[40]>() c = Greater(s, k)
        t = If(c) <then_branch = a () => (float[] u) { u = GlobalMaxPool(x) },
                   else_branch = b () => (float[] v) { v = Relu(x) }>""",
}


@pytest.mark.parametrize("name", BODIES)
def test_an_operators_shape(name, tmp_path):
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": 19]>
        g (float[N, 4, H, W] x) => (float[] y) <float[4] two = {{1, 1, 2, 2}}>
        {{ {BODIES[name]} y = Resize(t, , two) }}""")
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((4, 2, 3, 3), "f"), "w"))
    onnx.save(model, tmp_path / "m.onnx")
    run = load(tmp_path / "m.onnx")
    for shape in (2, 4, 37, 45), (2, 4, 90, 30):
        last = halfpixel.audit(tmp_path / "m.onnx", on="onnxruntime", from_shape=shape)["nodes"][-1]
        assert tuple(last["shape"]) == run(np.zeros(shape, "f"))[0].shape
