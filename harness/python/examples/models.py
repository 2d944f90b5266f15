"""Three models with random bf16 weights, on casebook and on stock PyTorch: checked, and timed in CUDA graphs.

Only the linear layers and convolutions differ. Attention, norms and pooling are PyTorch's on both sides.
"""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

import casebook

Forward = Callable[[], Tensor]


def activate(x: Tensor, activation: str | None) -> Tensor:
    if activation == "swiglu":
        gate, up = x.chunk(2, dim=-1)
        x = F.silu(gate) * up
    elif activation == "gelu":
        x = F.gelu(x, approximate="tanh")
    elif activation == "relu":
        x = x.relu_()
    return x


def stock_linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, activation: str | None = None, residual: Tensor | None = None
) -> Tensor:
    y = F.linear(x, weight, bias)
    return activate(y if residual is None else y + residual, activation)


def stock_conv2d(
    x: Tensor, weight: Tensor, bias: Tensor, stride: int, padding: int, activation: str | None, residual: Tensor | None
) -> Tensor:
    if x.is_cuda and activation == "relu":  # cuDNN has these in one kernel, which F.conv2d never asks for
        window = (stride, stride), (padding, padding), (1, 1), 1
        if residual is None:
            return torch.cudnn_convolution_relu(x, weight, bias, *window)
        return torch.cudnn_convolution_add_relu(x, weight, residual, 1, bias, *window)
    y = F.conv2d(x, weight, bias, stride, padding)
    return activate(y if residual is None else y + residual, activation)


@dataclass
class Backend:
    """Whose operators a model runs on, and in which type."""

    linear: Callable[..., Tensor]
    conv2d: Callable[..., Tensor]
    dtype: torch.dtype
    device: str

    def random(self, *shape: int, scale: float = 1, mean: float = 0) -> Tensor:
        return self.cast(torch.randn(shape, device=self.device) * scale + mean)

    def weight(self, *shape: int) -> Tensor:
        return self.random(*shape, scale=math.prod(shape[1:]) ** -0.5)

    def cast(self, tensor: Tensor) -> Tensor:
        """Every backend gets the same values, since they pass through bf16."""
        return tensor.bfloat16().to(self.dtype)


def split_heads(x: Tensor, head_width: int) -> Tensor:
    return x.unflatten(-1, (-1, head_width)).transpose(1, 2)


def llama_layer(on: Backend, tokens: int, width: int = 4096, hidden: int = 14336, head_width: int = 128) -> Forward:
    """A decoder layer of Llama-3-8B, with no KV cache: the tokens attend only to each other."""
    kv_width = width // 4
    x = on.random(1, tokens, width)
    first_norm, second_norm = (on.random(width, scale=0.1, mean=1) for _ in range(2))
    qkv, output = on.weight(width + 2 * kv_width, width), on.weight(width, width)
    gate_up, down = on.weight(2 * hidden, width), on.weight(width, hidden)
    frequencies = 500000.0 ** -(torch.arange(0, head_width, 2, device=on.device) / head_width)
    angles = torch.outer(torch.arange(tokens, device=on.device), frequencies).repeat(1, 2)
    cos, sin = on.cast(angles.cos()), on.cast(angles.sin())

    def rotate(heads: Tensor) -> Tensor:
        low, high = heads.chunk(2, dim=-1)
        return heads * cos + torch.cat((-high, low), dim=-1) * sin

    def forward() -> Tensor:
        parts = on.linear(F.rms_norm(x, (width,), first_norm, 1e-5), qkv).split((width, kv_width, kv_width), dim=-1)
        q, k, v = (split_heads(part, head_width) for part in parts)
        heads = F.scaled_dot_product_attention(rotate(q), rotate(k), v, is_causal=True, enable_gqa=True)
        y = on.linear(heads.transpose(1, 2).flatten(2), output, residual=x)
        gated = on.linear(F.rms_norm(y, (width,), second_norm, 1e-5), gate_up, activation="swiglu")
        return on.linear(gated, down, residual=y)

    return forward


def vit_block(on: Backend, images: int, tokens: int = 197, width: int = 768, head_width: int = 64) -> Forward:
    """An encoder block of ViT-B/16, with GELU in its tanh form."""
    x = on.random(images, tokens, width)
    first_norm, second_norm = ((on.random(width, scale=0.1, mean=1), on.random(width, scale=0.1)) for _ in range(2))
    qkv, output, up, down = (
        (on.weight(n * width, k * width), on.random(n * width, scale=0.1)) for n, k in ((3, 1), (1, 1), (4, 1), (1, 4))
    )

    def forward() -> Tensor:
        parts = on.linear(F.layer_norm(x, (width,), *first_norm), *qkv).chunk(3, dim=-1)
        q, k, v = (split_heads(part, head_width) for part in parts)
        y = on.linear(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2), *output, residual=x)
        hidden = on.linear(F.layer_norm(y, (width,), *second_norm), *up, activation="gelu")
        return on.linear(hidden, *down, residual=y)

    return forward


class FoldedConv:
    """A convolution, with the batch norm after it folded into its filters and a bias."""

    def __init__(self, on: Backend, channels: int, filters: int, taps: int, stride: int = 1) -> None:
        gamma, variance = (on.random(filters, scale=0.1, mean=1).float() for _ in range(2))
        beta, mean = (on.random(filters, scale=0.1).float() for _ in range(2))
        scale = gamma * (variance + 1e-5).rsqrt()
        weight = on.weight(filters, channels, taps, taps) * scale[:, None, None, None]
        self.weight = on.cast(weight).contiguous(memory_format=torch.channels_last)
        self.bias = on.cast(beta - mean * scale)
        self.on, self.stride, self.padding = on, stride, taps // 2

    def __call__(self, x: Tensor, activation: str | None = "relu", residual: Tensor | None = None) -> Tensor:
        return self.on.conv2d(
            x, self.weight, self.bias, self.stride, self.padding, activation=activation, residual=residual
        )


class Bottleneck:
    def __init__(self, on: Backend, channels: int, width: int, stride: int) -> None:
        self.narrow = FoldedConv(on, channels, width, 1)
        self.middle = FoldedConv(on, width, width, 3, stride)
        self.widen = FoldedConv(on, width, 4 * width, 1)
        self.shortcut = None if channels == 4 * width else FoldedConv(on, channels, 4 * width, 1, stride)

    def __call__(self, x: Tensor) -> Tensor:
        residual = x if self.shortcut is None else self.shortcut(x, None)
        return self.widen(self.middle(self.narrow(x)), residual=residual)


def resnet50(on: Backend, images: int, pixels: int = 224, width: int = 64) -> Forward:
    x = on.random(images, 3, pixels, pixels).contiguous(memory_format=torch.channels_last)
    stem = FoldedConv(on, 3, width, 7, 2)
    blocks, channels = [], width
    for stage, depth in enumerate((3, 4, 6, 3)):
        for block in range(depth):
            blocks.append(Bottleneck(on, channels, width << stage, 2 if stage > 0 and block == 0 else 1))
            channels = 4 * width << stage
    classifier = on.weight(1000, channels), on.random(1000, scale=0.1)

    def forward() -> Tensor:
        y = F.max_pool2d(stem(x), 3, 2, 1)
        for bottleneck in blocks:
            y = bottleneck(y)
        return on.linear(y.mean((2, 3)), *classifier)

    return forward


Model = Callable[[Backend], Forward]
MODELS: dict[str, Model] = {
    "Llama-3-8B layer, 1 token": partial(llama_layer, tokens=1),
    "Llama-3-8B layer, 333 tokens": partial(llama_layer, tokens=333),
    "Llama-3-8B layer, 2048 tokens": partial(llama_layer, tokens=2048),
    "ViT-B block, 32 images": partial(vit_block, images=32),
    "ResNet-50, 32 images": partial(resnet50, images=32),
}


def three_ways(model: Model, device: str) -> Iterator[Forward]:
    """The same model on casebook, on stock PyTorch, and on stock PyTorch in fp32."""
    for backend in (
        Backend(casebook.linear, casebook.conv2d, torch.bfloat16, device),
        Backend(stock_linear, stock_conv2d, torch.bfloat16, device),
        Backend(stock_linear, stock_conv2d, torch.float32, device),
    ):
        torch.manual_seed(0)
        yield model(backend)


def check(ours: Tensor, stock: Tensor, precise: Tensor) -> tuple[float, float]:
    """Both errors, relative to the norm of the fp32 result. Ours may be at most twice that of stock PyTorch."""
    our_error, stock_error = (float((each.float() - precise).norm() / precise.norm()) for each in (ours, stock))
    if not our_error <= 2 * stock_error:
        raise AssertionError(f"casebook is off by {our_error:.1e}, and stock PyTorch by {stock_error:.1e}")
    return our_error, stock_error


def capture(forward: Forward) -> tuple[torch.cuda.CUDAGraph, Tensor]:
    """A graph, and the output of its first replay."""
    for _ in range(3):
        forward()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = forward()
    graph.replay()
    return graph, out


def microseconds(graph: torch.cuda.CUDAGraph, replays: int = 20) -> float:
    start, end = (torch.Event("cuda", enable_timing=True) for _ in range(2))
    graph.replay()  # so that the card is busy while the rest are queued
    start.record()
    for _ in range(replays):
        graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000 / replays


def measure(model: Model, compiled: bool = False, rounds: int = 15) -> tuple[float, float, float, float]:
    """Our time and stock PyTorch's, in alternating rounds so that they meet the same clocks; then the two errors."""
    ours, stock, precise = three_ways(model, "cuda")
    if compiled:
        torch.compiler.reset()
        ours, stock = (torch.compile(each, fullgraph=True, dynamic=False) for each in (ours, stock))
    (our_graph, our_out), (stock_graph, stock_out) = capture(ours), capture(stock)
    errors = check(our_out, stock_out, precise())
    our_times, stock_times = zip(*((microseconds(our_graph), microseconds(stock_graph)) for _ in range(rounds)))
    return statistics.median(our_times), statistics.median(stock_times), *errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", action="store_true", help="put both sides through torch.compile first")
    compiled = parser.parse_args().compile
    if not torch.cuda.is_available():
        raise SystemExit("This needs a GPU, and a PyTorch built for CUDA.")
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # for the fp32 result
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {'compiled' if compiled else 'eager'}")
    print(f"{'':30} {'ours, us':>10} {'stock, us':>10} {'speed-up':>9} {'our error':>10} {'stock error':>12}")
    for name, model in MODELS.items():
        ours, stock, our_error, stock_error = measure(model, compiled)
        print(f"{name:30} {ours:10.1f} {stock:10.1f} {stock / ours:9.2f} {our_error:10.1e} {stock_error:12.1e}")


if __name__ == "__main__":
    main()
