"""Compares what installed CUDA packages compute on the GPU with a reference in plain PyTorch.

Usage: python check_gpu.py [PROJECT...]. The default is each of them that is installed. It exits
with 1 if any result differs.
"""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import distribution, distributions, version
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Results = Iterator[tuple[str, bool]]
rand, randn = partial(torch.rand, device="cuda"), partial(torch.randn, device="cuda")
TOLERANCE = {torch.float32: 1e-4, torch.float16: 5e-3, torch.bfloat16: 3e-2}


def close(result: Tensor, expected: Tensor, tolerance: float = 1e-4) -> bool:
    """Whether the largest error is within `tolerance` of the largest expected value."""
    result, expected = result.cpu().double(), expected.cpu().double()
    scale = expected.abs().max()
    return result.shape == expected.shape and bool(
        scale > 0 and (result - expected).abs().max() <= tolerance * scale
    )


def with_gradients(
    name: str,
    function: Callable[..., Tensor],
    reference: Callable[..., Tensor],
    inputs: Sequence[Tensor],
    tolerance: float = 1e-4,
) -> Results:
    """Compare the value and each input's gradient. The reference works in double precision."""
    ours = [each.detach().requires_grad_() for each in inputs]
    theirs = [each.detach().double().requires_grad_() for each in inputs]
    result, expected = function(*ours), reference(*theirs)
    yield name, close(result, expected, tolerance)
    weights = torch.randn_like(result)
    found = torch.autograd.grad(result, ours, weights)
    wanted = torch.autograd.grad(expected, theirs, weights.double())
    for index, pair in enumerate(zip(found, wanted, strict=True)):
        yield f"{name}, gradient {index}", close(*pair, tolerance)


def causal_conv1d() -> Results:
    from causal_conv1d import causal_conv1d_fn

    def reference(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        padded = functional.pad(x, (weight.shape[1] - 1, 0))
        return functional.silu(functional.conv1d(padded, weight[:, None], bias, groups=len(bias)))

    function = partial(causal_conv1d_fn, activation="silu")
    for dtype, tolerance in TOLERANCE.items():
        for width in (2, 3, 4):
            layouts = {"first": randn(2, 64, 300), "last": randn(2, 300, 64).transpose(1, 2)}
            for layout, x in layouts.items():
                inputs = x.to(dtype), randn(64, width), randn(64)
                name = f"{dtype}, width {width}, channels {layout}"
                yield from with_gradients(name, function, reference, inputs, tolerance)


def mamba_ssm() -> Results:
    from mamba_ssm import selective_scan_fn

    def reference(u: Tensor, delta: Tensor, a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
        state, outputs = torch.zeros_like(a), []
        for t in range(u.shape[-1]):
            step = delta[..., t, None]
            state = state * (step * a).exp() + step * b[:, None, :, t] * u[..., t, None]
            outputs.append((state * c[:, None, :, t]).sum(-1))
        return torch.stack(outputs, -1) + u * d[:, None]

    for dtype, tolerance in TOLERANCE.items():
        for length in (64, 700):
            u, delta = randn(2, 8, length).to(dtype), rand(2, 8, length).to(dtype)
            b, c = randn(2, 2, 16, length).to(dtype)
            inputs = u, delta, -rand(8, 16), b, c, randn(8)
            name = f"{dtype}, length {length}"
            yield from with_gradients(name, selective_scan_fn, reference, inputs, tolerance)


def gsplat() -> Results:
    import gsplat.csrc  # Without it, gsplat would compile its kernels now.
    from gsplat.cuda import _torch_impl as plain

    size, count = 48, 40
    view, camera = torch.eye(4, device="cuda")[None], torch.eye(3, device="cuda")[None] * size
    camera[0, :, 2] = torch.tensor([size / 2, size / 2, 1])
    steps = torch.arange(size, device="cuda") + 0.5
    pixels = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)

    def render(*splats: Tensor) -> Tensor:
        return gsplat.rasterization(*splats, view, camera, size, size, packed=packed)[0][0]

    def reference(
        means: Tensor, quats: Tensor, scales: Tensor, opacities: Tensor, colors: Tensor
    ) -> Tensor:
        covariances = plain._quat_scale_to_covar_preci(quats, scales)[0]
        _, centres, depths, conics, _ = plain._fully_fused_projection(
            means, covariances, view.double(), camera.double(), size, size
        )
        image, light = 0, 1
        for index in depths[0].argsort():
            (x, y), (a, b, c) = (centres[0, index] - pixels).unbind(-1), conics[0, index]
            alpha = opacities[index] * (-(a * x * x + c * y * y) / 2 - b * x * y).exp()
            alpha = torch.where(alpha < 1 / 255, 0, alpha)[..., None]
            image, light = image + light * alpha * colors[index], light * (1 - alpha)
        return image

    means = rand(count, 3) * 2 + torch.tensor([-1, -1, 3], device="cuda")
    inputs = means, randn(count, 4), rand(count, 3) / 5 + 0.05, rand(count) / 2, rand(count, 3)
    for packed in (False, True):
        yield from with_gradients(f"rendering, packed {packed}", render, reference, inputs, 1e-2)


def torch_cluster() -> Results:
    import torch_cluster as cluster

    x, y = rand(500, 3), rand(80, 3)
    distances = torch.cdist(y.double(), x.double())

    def pairs(edges: Tensor) -> set[tuple[int, ...]]:
        return set(map(tuple, edges.T.tolist()))

    nearest = distances <= distances.kthvalue(5, keepdim=True).values
    yield "knn", pairs(cluster.knn(x, y, 5)) == pairs(nearest.nonzero().T)
    within = cluster.radius(x, y, 0.2, max_num_neighbors=500)
    yield "radius", pairs(within) == pairs((distances < 0.2).nonzero().T)
    yield "nearest", torch.equal(cluster.nearest(y, x), distances.argmin(1))
    farthest = [0]
    while len(farthest) < 50:
        farthest.append(int(torch.cdist(x.double(), x[farthest].double()).amin(1).argmax()))
    yield "fps", cluster.fps(x, ratio=0.1, random_start=False).tolist()[:50] == farthest
    cell = torch.full((3,), 0.25)
    on_cpu = cluster.grid_cluster(x.cpu(), cell)
    yield "grid", torch.equal(cluster.grid_cluster(x, cell.cuda()).cpu(), on_cpu)
    ring = torch.arange(20, device="cuda")
    walks = cluster.random_walk(ring, (ring + 1) % 20, ring, 4)
    yield "random walk", torch.equal(walks, (ring[:, None] + ring[:5]) % 20)
    yield "graclus", torch.equal(cluster.graclus_cluster(ring, ring ^ 1), ring // 2 * 2)


def deepspeed() -> Results:
    from deepspeed.ops.adam import FusedAdam, fused_adam_op

    for decoupled, plain in ((True, torch.optim.AdamW), (False, torch.optim.Adam)):
        starts = [randn(count) for count in (7, 4096, 100_003)]
        ours, theirs = ([each.clone().requires_grad_() for each in starts] for _ in range(2))
        fused = FusedAdam(ours, lr=0.01, weight_decay=0.1, adam_w_mode=decoupled)
        reference = plain(theirs, lr=0.01, weight_decay=0.1)
        # Otherwise deepspeed has compiled the op on this machine.
        yield "the op is the wheel's", fused.multi_tensor_adam is fused_adam_op.multi_tensor_adam
        for _ in range(20):
            for one, other in zip(ours, theirs, strict=True):
                one.grad = other.grad = torch.randn_like(one)
            fused.step()
            reference.step()
        for start, one, other in zip(starts, ours, theirs, strict=True):
            yield f"{plain.__name__}, {len(start)} weights", close(one - start, other - start, 1e-3)


def grouped_gemm() -> Results:
    from grouped_gemm import ops

    sizes = [16, 128, 48]

    def reference(rows: Tensor, weights: Tensor) -> Tensor:
        return torch.cat([a @ b for a, b in zip(rows.split(sizes), weights, strict=True)])

    function = partial(ops.gmm, batch_sizes=torch.tensor(sizes))
    inputs = randn(sum(sizes), 64).bfloat16(), randn(3, 64, 32).bfloat16()
    yield from with_gradients("gmm", function, reference, inputs, TOLERANCE[torch.bfloat16])


def torch_spline_conv() -> Results:
    from torch_spline_conv import spline_conv

    edges, place = torch.randint(30, (2, 200)), torch.rand(200, 2)
    for degree in (1, 2, 3):

        def on(device: str, x: Tensor, weight: Tensor, degree: int = degree) -> Tensor:
            sizes, is_open = torch.tensor([5, 5]), torch.tensor([1, 0], dtype=torch.uint8)
            tensors = x, edges, place.to(x.dtype), weight, sizes, is_open
            return spline_conv(*(each.to(device) for each in tensors), degree).cuda()

        # The reference is the package's own code for the CPU.
        inputs = randn(30, 4), randn(25, 4, 6)
        yield from with_gradients(
            f"degree {degree}", partial(on, "cuda"), partial(on, "cpu"), inputs
        )


def mmcv() -> Results:
    """Call the compiled module alone, which needs neither mmengine nor OpenCV."""
    path = next(Path(str(distribution("mmcv").locate_file("mmcv"))).glob("_ext.*.so"))
    spec = spec_from_file_location("_ext", path)
    assert spec and spec.loader
    ops: Any = module_from_spec(spec)
    spec.loader.exec_module(ops)

    def filled(name: str, inputs: Sequence[Tensor], *shape: int, **options: Any) -> Tensor:
        result = inputs[0].new_zeros(shape)
        getattr(ops, name)(*inputs, result, **options)
        return result

    def like_cpu(name: str, inputs: Sequence[Tensor], *shape: int, **options: Any) -> Results:
        on_cpu = filled(name, [each.cpu() for each in inputs], *shape, **options)
        yield name, close(filled(name, inputs, *shape, **options), on_cpu, 1e-3)

    corners, scores = rand(300, 2) * 20, rand(300)
    boxes = torch.cat([corners, corners + 1 + rand(300, 2) * 10], 1)
    kept = ops.nms(boxes, scores, iou_threshold=0.4, offset=0).tolist()
    yield "nms", kept == ops.nms(boxes.cpu(), scores.cpu(), iou_threshold=0.4, offset=0).tolist()
    sides = boxes[:, None, 2:].minimum(boxes[:, 2:]) - boxes[:, None, :2].maximum(boxes[:, :2])
    shared, areas = sides.clamp(min=0).prod(2), (boxes[:, 2:] - corners).prod(1)
    found = filled("bbox_overlaps", [boxes, boxes], 300, 300, mode=0, aligned=False, offset=0)
    yield "bbox_overlaps", close(found, shared / (areas[:, None] + areas - shared))

    turned, others = (torch.cat([corners, 1 + rand(300, 3) * 5], 1) for _ in range(2))
    yield from like_cpu("box_iou_rotated", [turned, others], 300 * 300, mode_flag=0, aligned=False)
    image, regions = randn(1, 4, 32, 32), functional.pad(turned, (1, 0))
    options = {"pooled_height": 3, "pooled_width": 3, "spatial_scale": 1.0, "sampling_ratio": 2}
    options |= {"aligned": True, "clockwise": False}
    yield from like_cpu("roi_align_rotated_forward", [image, regions], 300, 4, 3, 3, **options)

    logits, labels = randn(300, 7), torch.randint(7, (300,), device="cuda")
    inputs, right = [logits, labels, rand(0)], functional.one_hot(labels, 7).bool()
    found = filled("sigmoid_focal_loss_forward", inputs, 300, 7, gamma=2.0, alpha=0.25)
    chance = torch.where(right, logits, -logits).sigmoid()
    expected = -torch.where(right, 0.25, 0.75) * (1 - chance) ** 2 * chance.log()
    yield "sigmoid_focal_loss", close(found, expected)

    points, index = randn(1, 5, 40), torch.randint(40, (1, 9, 3), device="cuda")
    inputs = [points, index[..., 0].int().contiguous()]
    found = filled("gather_points_forward", inputs, 1, 5, 9, b=1, c=5, n=40, npoints=9)
    yield "gather_points", close(found, points[..., index[0, :, 0]])
    inputs = [points, index.int(), weights := rand(1, 9, 3)]
    found = filled("three_interpolate_forward", inputs, 1, 5, 9, b=1, c=5, m=40, n=9)
    yield "three_interpolate", close(found, (points[..., index[0]] * weights).sum(3))


def pycuda() -> Results:
    import pycuda.autoprimaryctx  # noqa: F401
    from pycuda import cumath, curandom, gpuarray

    def tensor(array: Any) -> Tensor:
        return torch.from_numpy(array.get())

    x = torch.randn(100_000)
    array = gpuarray.to_gpu(x.numpy())
    yield "arithmetic", close(tensor(cumath.sin(array) * 2 + array), x.sin() * 2 + x)
    yield "dot product", close(tensor(gpuarray.dot(array, array)), x @ x)
    uniform = tensor(curandom.XORWOWRandomNumberGenerator().gen_uniform(100_000, "float32"))
    yield "cuRAND", close(uniform.sort().values, torch.linspace(0, 1, 100_000), 1e-2)


CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (
        *(causal_conv1d, deepspeed, grouped_gemm, gsplat, mamba_ssm, torch_cluster),
        *(torch_spline_conv, mmcv, pycuda),
    )
}


def passes(project: str) -> bool:
    torch.manual_seed(0)
    try:
        results = list(CHECKS[project]())
    except Exception:
        traceback.print_exc()
        print(f"{project}: did not run to its end")
        return False
    wrong = [name for name, agrees in results if not agrees]
    counts = f"{len(results) - len(wrong)} of {len(results)} agree"
    print(f"{project} {version(project)}: {counts}", *wrong, sep="\n  differs: ", flush=True)
    return not wrong


if __name__ == "__main__":
    installed = {each.name.lower().replace("_", "-") for each in distributions()}
    projects = sys.argv[1:] or [name for name in CHECKS if name in installed]
    if not projects or set(projects) - CHECKS.keys():
        sys.exit(f"Install and name some of these: {', '.join(CHECKS)}")
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    failed = [project for project in projects if not passes(project)]
    sys.exit(bool(failed))
