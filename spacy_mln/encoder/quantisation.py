"""Runs an encoder's linear layers in 8-bit integers, which is two to four times as fast on a CPU."""

import platform

import numpy as np
import torch
from torch import Tensor, nn

from spacy_mln.jit import kernel

LARGEST_WEIGHT = (
    63  # processors without VNNI add two products in 16 bits, which larger weights would overflow
)


class Int8Linear(nn.Module):
    """Each word piece has its own scale, so that one extreme piece does not blur the others."""

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        # A few inputs are always far larger than the rest. Once centred, the weights take their scale.
        centre = sample.median(0).values
        extent = (sample - centre).abs().amax(0)
        spread = (extent / extent.median()).clamp(min=1) ** 0.7
        weights = linear.weight.detach() * spread
        self.steps = weights.abs().amax(1).clamp(min=1e-8) / LARGEST_WEIGHT
        rounded = weights.div_(self.steps[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.zeros = torch.zeros(len(rounded), dtype=torch.int64)
        self.factor, self.shift = (1 / spread).numpy(), (-centre / spread).numpy()
        self.bias = linear.bias.detach() + linear.weight.detach() @ centre

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs[0].contiguous()
        levels, scales = torch.empty(rows.shape, dtype=torch.uint8), torch.empty(len(rows), 1)
        scratch = np.empty(rows.shape[1] + 1, np.float32)
        _round_rows(
            rows.numpy(),
            self.factor,
            self.shift,
            scratch,
            scratch.view(np.int32),
            levels.numpy(),
            scales.numpy(),
        )
        products = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.packed, self.steps, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, scales, out=products)[None]


@kernel
def _round_rows(
    rows: np.ndarray,
    factor: np.ndarray,
    shift: np.ndarray,
    row: np.ndarray,
    bits: np.ndarray,
    levels: np.ndarray,
    scales: np.ndarray,
) -> None:
    """In one pass over memory, where torch takes seven. `bits` is `row` as integers, with a spare entry."""
    width = len(factor)
    for piece in range(len(rows)):
        for column in range(width):
            row[column] = shift[column] + rows[piece, column] * factor[column]
        largest = np.int32(0)  # without their sign, floats sort as their bits do, and this loop vectorises
        for column in range(width):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        bits[width] = largest
        scales[piece, 0] = max(row[width], np.float32(1e-8)) / np.float32(127)
        inverse = np.float32(1) / scales[piece, 0]
        for column in range(width):
            levels[piece, column] = np.int32(row[column] * inverse + np.float32(128.5))


def is_supported() -> bool:
    return torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")


@torch.inference_mode()
def quantise(model: nn.Module, pieces: Tensor) -> None:
    """`pieces` are any that show how large each layer's inputs run."""
    samples: dict[nn.Module, Tensor] = {}
    layers = {name: each for name, each in model.named_modules() if isinstance(each, nn.Linear)}
    for layer in layers.values():
        layer.register_forward_pre_hook(lambda layer, inputs: samples.update({layer: inputs[0]}))
    model(pieces)
    for name, layer in layers.items():
        if layer in samples and samples[layer].ndim == 3:
            model.set_submodule(name, Int8Linear(layer, samples[layer][0]))
