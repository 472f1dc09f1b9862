"""Repaired models, run in the real runtimes against what ONNX Runtime makes of the original."""

import halfpixel
import numpy as np
import onnx
import pytest
from cli.onnx_files import deeplab_head, one_resize
from runtimes import RUNTIMES, load

SHRINK = 'Resize<mode="linear", antialias=1>'
CONSTANTS = "<float[4] half = {1, 1, 0.5, 0.5}, float[4] two = {1, 1, 2, 2}, float[0] none = {}>"


def parsed(body, shape="1, 3, 37, 45", opset=19, functions=""):
    return onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": {opset}, "local": 1]>
        g (float[{shape}] x) => (float[A, B, C, D] y) {CONSTANTS} {{ {body} }} {functions}""")


def noise(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def repaired(model, on, shapes=((1, 3, 37, 45),), run_on=None, **options):
    onnx.save(onnx.load_from_string(model) if isinstance(model, bytes) else model, "m.onnx")
    audit = halfpixel.audit("m.onnx", on=on, fix="f.onnx", **options)
    assert audit["passes"], audit
    assert halfpixel.audit("f.onnx", on=on)["passes"]
    original = load("m.onnx")
    for runtime in run_on or on:
        fixed = load("f.onnx", runtime)
        for shape in shapes:
            ours, real = fixed(noise(*shape))[0], original(noise(*shape))[0]
            assert ours.shape == real.shape
            assert np.abs(ours - real).max() <= 1e-4, (runtime, shape)
    return audit


def kinds(audit):
    return [node["fix"] and node["fix"]["kind"] for node in audit["nodes"]]


def test_only_the_wrong_node_changes():
    model = parsed(f't = Resize<mode="linear">(x, , two) u = Relu(t) y = {SHRINK}(u, , half)')
    model.doc_string = "kept"
    assert kinds(repaired(model, RUNTIMES)) == [None, "subgraph"]
    fixed = onnx.load("f.onnx")
    onnx.checker.check_model(fixed, full_check=True)
    del fixed.graph.node[2:], model.graph.node[2:]
    model.metadata_props.add(key="halfpixel", value="audit --fix")
    assert fixed == model


@pytest.mark.parametrize("opset", [18, 19])
@pytest.mark.parametrize("batch", [1, "N"])
def test_attributes_and_sizes_where_they_suffice(opset, batch):
    body = """n = Constant<value_ints=[50, 60]>()
        y = Resize<axes=[2, 3], mode="linear", antialias=1, exclude_outside=1>(x, , , n)"""
    shapes = [(1, 3, 37, 45)] + [(2, 3, 37, 45)] * (batch == "N")
    audit = repaired(parsed(body, f"{batch}, 3, 37, 45", opset), RUNTIMES, shapes)
    assert kinds(audit) == ["attributes"]


@pytest.mark.parametrize("opset", [11, 12, 13])
def test_folded_scales_become_constant(opset):
    model = parsed('s = Identity(two) y = Resize<mode="linear">(x, none, s)', opset=opset)
    assert kinds(repaired(model, RUNTIMES)) == ["attributes"]
    onnx.checker.check_model("f.onnx", full_check=True)


@pytest.mark.parametrize(("operator", "opset"), [("Resize", 10), ("Upsample", 9)])
def test_old_operators(operator, opset):
    model = parsed(f'y = {operator}<mode="linear">(x, two)', opset=opset)
    assert kinds(repaired(model, RUNTIMES)) == ["subgraph"]


def test_an_old_export_of_linear_gets_a_warning():
    model = parsed('y = Upsample<mode="linear">(x, two)', opset=9)
    model.producer_name = "pytorch"
    assert "export with opset 11" in repaired(model, RUNTIMES)["notes"][0]


def test_deeplab_for_webnn():
    audit = repaired(deeplab_head(), ["webnn"], [(1, 21, 65, 65)], run_on=RUNTIMES)
    assert kinds(audit) == ["subgraph"]


def test_each_call_of_a_function_gets_its_own_repair():
    functions = """
        <domain: "local", opset_import: ["": 19, "local": 1]>
        outer<smooth> (a, s) => (b) { b = local.inner<smooth: int = @smooth>(a, s) }
        <domain: "local", opset_import: ["": 19]>
        inner<smooth> (a, s) => (b)
        { b = Resize<mode="linear", antialias: int = @smooth>(a, , s) }"""
    body = """t = local.outer<smooth=1>(x, half) u = local.outer<smooth=0>(t, half)
        y = local.outer<smooth=1>(u, half)"""
    audit = repaired(parsed(body, functions=functions), ["webnn"], run_on=RUNTIMES[:1])
    assert kinds(audit) == ["subgraph", None, "subgraph"]
    assert [node["from_shape"][-1] for node in audit["nodes"]] == [45, 22, 11]
    assert audit["nodes"][0]["within"] == ["t (outer)", "b (inner)"]
    assert onnx.load("f.onnx").functions
    onnx.checker.check_model("f.onnx")

    audit = repaired(parsed(body, functions=functions), RUNTIMES)
    assert kinds(audit) == ["subgraph", None, "subgraph"]
    assert audit["nodes"][0]["on"]["openvino"]["cause"].endswith("inlined: ignores antialias=1")
    onnx.checker.check_model("f.onnx", full_check=True)


def test_functions_are_inlined_for_runtimes_that_load_none():
    functions = """<domain: "local", opset_import: ["": 19]>
        up<how: string = "linear", unset> (a, roi, s) => (b, spare) {
            t = Resize<mode: string = @how, antialias: int = @unset>(a, roi, s)
            b = Relu(t) spare = Neg(t) }"""
    body = 't, u = local.up(x, , two) y, v = local.up<how="cubic">(t, , half)'
    model = parsed(body, functions=functions)
    onnx.save(model, "m.onnx")
    assert halfpixel.audit("m.onnx", on="onnxruntime")["passes"]
    for runtime in RUNTIMES[1:]:
        with pytest.raises(Exception, match="up"):
            load("m.onnx", runtime)(noise(1, 3, 37, 45))
        audit = halfpixel.audit("m.onnx", on=runtime)
        assert not audit["passes"]
        for node in audit["nodes"]:
            assert node["on"][runtime]["verdict"] == "unsupported"
            assert node["on"][runtime]["cause"].endswith("calls functions of its own")
    audit = repaired(model, RUNTIMES)
    assert kinds(audit) == [None, None]
    assert "inlined, for openvino and opencv-dnn" in audit["notes"][0]
    onnx.checker.check_model("f.onnx", full_check=True)


def test_calls_in_branches_and_branches_in_functions_are_inlined():
    functions = f"""<domain: "local", opset_import: ["": 19, "local": 1]>
        either (c, a, s) => (b) {{ t = Abs(a)
            b = If(c) <then_branch = p () => (float[1, 3, 18, 22] u) {{ u = local.small(t, s) }},
                else_branch = q () => (float[1, 3, 18, 22] v) {{ v = local.small(a, s) }}> }}
        <domain: "local", opset_import: ["": 19]>
        small (a, s) => (b) {{ b = {SHRINK}(a, , s) }}"""
    body = """m = ReduceMax<keepdims=0>(x) k = Constant<value_float=0.5>() c = Greater(m, k)
        t = local.either(c, x, half) u = local.either(c, x, half) y = Add(t, u)"""
    audit = repaired(parsed(body, functions=functions), RUNTIMES[:2])
    assert kinds(audit) == ["subgraph"] * 4
    onnx.checker.check_model("f.onnx", full_check=True)


def test_nodes_in_branches_and_loops():
    body = f"""m = ReduceMax<keepdims=0>(x) k = Constant<value_float=0.5>() c = Greater(m, k)
        t = If(c) <then_branch = a () => (float[1, 3, 18, 22] u) {{ u = {SHRINK}(x, , half) }},
            else_branch = b () => (float[1, 3, 18, 22] v)
            {{ v = Resize<mode="linear">(x, , half) }}>
        n = Constant<value_int=2>()
        y = Loop(n, c, t) <body = l (int64 i, bool go, float[1, 3, H, W] p) =>
            (bool on, float[1, 3, H, W] q) {{ on = Identity(go)
                r = Resize<mode="linear">(p, , two) q = {SHRINK}(r, , half) }}>"""
    audit = repaired(parsed(body), ["openvino"], run_on=RUNTIMES[:2])
    assert kinds(audit) == ["subgraph", None, None, "subgraph"]


def test_a_loop_that_grows_its_value_is_swept():
    body = """n = Constant<value_int=3>() c = Constant<value=bool{1}>()
        y = Loop(n, c, x) <body = l (int64 i, bool go, float[1, 3, H, W] p) =>
            (bool on, float[1, 3, U, V] q)
            { on = Identity(go) q = Resize<mode="linear">(p, , two) }>"""
    onnx.save(parsed(body), "m.onnx")
    [node] = halfpixel.audit("m.onnx")["nodes"]
    assert node["from_shape"] == [1, 3, None, None]
    assert node["swept"]


SIZES = (1, 3, 37, 45), (2, 3, 90, 21), (1, 3, 8, 130)


def test_a_varying_model_stays_so_where_attributes_suffice():
    body = (
        'y = Resize<mode="linear", coordinate_transformation_mode="half_pixel_symmetric">(x,,two)'
    )
    audit = repaired(parsed(body, "N, 3, H, W"), RUNTIMES, SIZES, from_shape=SIZES[0])
    assert (kinds(audit), audit["pinned"]) == (["attributes"], {})


def test_a_varying_model_gets_a_subgraph_for_any_size():
    body = """s = Shape(x) u = MaxPool<kernel_shape=[2, 2], strides=[2, 2]>(x)
        y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(u, , , s)"""
    audit = repaired(parsed(body, "N, 3, H, W"), ["webnn"], SIZES, run_on=RUNTIMES[:2])
    assert (kinds(audit), audit["pinned"]) == (["subgraph"], {})


def test_a_repair_for_one_size_pins_it():
    body = 'y = Resize<mode="cubic", cubic_coeff_a=-0.6, antialias=1>(x, , half)'
    model = parsed(body, "N, 3, H, W")
    onnx.save(model, "m.onnx")
    audit = halfpixel.audit("m.onnx", on="openvino", fix="f.onnx")
    assert (audit["passes"], kinds(audit)) == (False, ["failed"])
    audit = repaired(model, RUNTIMES, [SIZES[0], (2, 3, 37, 45)], from_shape={"x": SIZES[0]})
    assert audit["pinned"] == {"x": [None, 3, 37, 45]}
    with pytest.raises(Exception, match="invalid dimensions"):
        load("f.onnx")(noise(*SIZES[1]))


def test_a_node_that_is_right_only_at_the_given_size_pins_it_too():
    model = one_resize([1, 3, "H", "W"], [1, 3, 64, 64], antialias=1, exclude_outside=1)
    audit = repaired(model, ["openvino"], from_shape=SIZES[0])
    assert (kinds(audit), audit["pinned"]) == ([None], {"x": [1, 3, 37, 45]})


def test_external_weights_go_along(tmp_path):
    model = parsed(f"t = Mul(x, w) y = {SHRINK}(t, , half)")
    model.graph.initializer.append(onnx.numpy_helper.from_array(noise(1, 3, 37, 45), "w"))
    onnx.save(model, "m.onnx", save_as_external_data=True, size_threshold=100)
    audit = halfpixel.audit("m.onnx", on="openvino", fix=tmp_path / "out" / "f.onnx")
    x = noise(*SIZES[0])
    assert np.abs(load(audit["written"][0], "openvino")(x)[0] - load("m.onnx")(x)[0]).max() <= 1e-4


def test_a_failed_repair_names_only_flags_of_audit():
    model = parsed(
        "s = Constant<value=float[4]{1, 1, 1.7, 1.7}>() y = Resize(x, , s)", "1, 3, H, W"
    )
    record = (
        "%y : call_function[target=torch.ops.aten.upsample_nearest2d.vec]"
        "(args = (%x, None, [1.7, 1.7]), kwargs = {})"
    )
    model.graph.node[1].metadata_props.add(key="pkg.torch.onnx.fx_node", value=record)
    onnx.save(model, "m.onnx")
    [node] = halfpixel.audit("m.onnx", fix="f.onnx")["nodes"]
    assert node["fix"]["kind"] == "failed"
    assert "--from-shape" in node["fix"]["explanation"]
    assert "--from-size" not in node["fix"]["explanation"]
