"""SigLIP (Zhai and others, 2023), from `google/siglip-base-patch16-224`."""

import numpy as np

from hoi_perception.networks.layers import Layers, Tensor, attend, constant, reshape
from hoi_perception.networks.runtime import ops, ov
from hoi_perception.util.arrays import Floats

PATCH = 16
TRAINED_GRID = 14
REGISTER_ROWS = [2, 3, 10, 11]
WIDTH = 768
HEADS = 12
DEPTH = 12
EPSILON = 1e-6
TEXT_TOKENS = 64


def build(layers: Layers, side: int) -> ov.Model:
    """Takes (1, side, side, 3) RGB bytes and gives a (1, 1, 768) embedding."""
    image = ops.parameter([1, side, side, 3], np.uint8, name="image")
    x = _encoder(layers, "vision_model", _patches(layers, image, side // PATCH))
    tokens = layers.layer_norm(x, "vision_model.post_layernorm", EPSILON)
    return ov.Model([_pooled(layers, tokens)], [image])


def build_text(layers: Layers) -> ov.Model:
    """Takes (1, 64, 768) token embeddings and gives a (1, 1, 768) embedding in the same space."""
    words = ops.parameter([1, TEXT_TOKENS, WIDTH], np.float32, name="words")
    positions = layers.weight("text_model.embeddings.position_embedding.weight")
    x = _encoder(layers, "text_model", words + constant(positions[None]))
    last = layers.layer_norm(ops.gather(x, [-1], 1), "text_model.final_layer_norm", EPSILON)
    return ov.Model([layers.exact_linear(last, "text_model.head")], [words])


def _encoder(layers: Layers, tower: str, x: Tensor) -> Tensor:
    for index in range(DEPTH):
        name = f"{tower}.encoder.layers.{index}"
        normal = layers.layer_norm(x, f"{name}.layer_norm1", EPSILON)
        query, key, value = layers.linears(normal, *(f"{name}.self_attn.{p}_proj" for p in "qkv"))
        x = x + layers.linear(attend(query, key, value, HEADS), f"{name}.self_attn.out_proj")
        normal = layers.layer_norm(x, f"{name}.layer_norm2", EPSILON)
        hidden = ops.gelu(layers.linear(normal, f"{name}.mlp.fc1"), "tanh")
        x = x + layers.linear(hidden, f"{name}.mlp.fc2")
    return x


def _patches(layers: Layers, image: Tensor, grid: int) -> Tensor:
    pixels = ops.convert(image, np.float32) * constant(2 / 255) - constant(1)
    cells = ops.transpose(reshape(pixels, [1, grid, PATCH, grid, PATCH, 3]), [0, 1, 3, 5, 2, 4])
    name = "vision_model.embeddings"
    x = layers.exact_linear(reshape(cells, [1, grid * grid, -1]), f"{name}.patch_embedding")
    trained = layers.weight(f"{name}.position_embedding.weight")
    positions, registers = _positions(trained.reshape(TRAINED_GRID, TRAINED_GRID, WIDTH), grid)
    blank_patch = layers.weight(f"{name}.patch_embedding.bias")
    return ops.concat([x + constant(positions[None]), constant((registers + blank_patch)[None])], 1)


def _positions(trained: Floats, grid: int) -> tuple[Floats, Floats]:
    """Position embeddings for a smaller grid, and those of the four register tokens.

    The network learnt to use four cells of its last column as scratch space. Resampling them
    with the rest smears them out and ruins the embedding, so they become tokens of their own.
    """
    smooth = trained.copy()
    smooth[REGISTER_ROWS, -1] = 2 * trained[REGISTER_ROWS, -2] - trained[REGISTER_ROWS, -3]
    cells = np.arange(TRAINED_GRID)
    spots = np.linspace(0, TRAINED_GRID - 1, grid)
    blend = np.maximum(1 - np.abs(spots[:, None] - cells), 0)
    positions = np.einsum("ay,bx,yxc->abc", blend, blend, smooth, optimize=True)
    return positions.reshape(-1, WIDTH), trained[REGISTER_ROWS, -1]


def _pooled(layers: Layers, tokens: Tensor) -> Tensor:
    """One learned query attends to all patches.

    The query is constant, so the key's projection folds into it, and the value's projection can
    follow the pooling. Neither is then applied to each patch.
    """
    name = "vision_model.head"
    to_query, to_key, to_value = np.split(layers.weight(f"{name}.attention.in_proj_weight"), 3)
    query_bias, _, value_bias = np.split(layers.weight(f"{name}.attention.in_proj_bias"), 3)
    query = (to_query @ layers.weight(f"{name}.probe").ravel() + query_bias).reshape(HEADS, 1, -1)
    probes = (query @ to_key.reshape(HEADS, -1, WIDTH))[:, 0] * (WIDTH // HEADS) ** -0.5
    shares = ops.softmax(ops.matmul(constant(probes[None]), tokens, False, True), 2)
    mixed = reshape(ops.matmul(shares, tokens, False, False), [HEADS, 1, WIDTH])
    values = ops.matmul(mixed, constant(to_value.reshape(HEADS, -1, WIDTH)), False, True)
    pooled = reshape(values, [1, 1, WIDTH]) + constant(value_bias)
    x = layers.exact_linear(pooled, f"{name}.attention.out_proj")
    normal = layers.layer_norm(x, f"{name}.layernorm", EPSILON)
    hidden = ops.gelu(layers.exact_linear(normal, f"{name}.mlp.fc1"), "tanh")
    return x + layers.exact_linear(hidden, f"{name}.mlp.fc2")
