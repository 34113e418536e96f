"""DETR-R50 (Carion and others, 2020) over the weights of `facebook/detr-resnet-50`."""

from functools import cache

import numpy as np

from hoi_perception.networks.layers import Layers, Tensor, attend, constant, reshape
from hoi_perception.networks.runtime import ops, ov
from hoi_perception.util.arrays import Floats

STRIDE = 32
WIDTH = 256
HEADS = 8
DEPTH = 6
RESNET = "model.backbone.conv_encoder.model"
RESNET_BLOCKS = (3, 4, 6, 3)
RGB_MEAN = np.array([0.485, 0.456, 0.406]) * 255
RGB_DEVIATION = np.array([0.229, 0.224, 0.225]) * 255


def build(layers: Layers) -> ov.Model:
    """Takes (1, H, W, 3) RGB bytes and their `position_code`.

    Gives (1, 100, 92) class probabilities, the last being "no object", and (1, 100, 4) boxes as
    centre and size in fractions of the image.
    """
    image = ops.parameter([1, -1, -1, 3], np.uint8, name="image")
    positions = ops.parameter([1, -1, WIDTH], np.float32, name="positions")
    tokens = resnet_tokens(layers, image)
    memory = _encoder(layers, layers.linear(tokens, "model.input_projection"), positions)
    found = _decoder(layers, memory, positions)
    classes = ops.softmax(layers.exact_linear(found, "class_labels_classifier"), 2)
    for index in range(2):
        found = ops.relu(layers.exact_linear(found, f"bbox_predictor.layers.{index}"))
    boxes = ops.sigmoid(layers.exact_linear(found, "bbox_predictor.layers.2"))
    return ov.Model([classes, boxes], [image, positions])


@cache
def position_code(rows: int, columns: int) -> Floats:
    """The (1, rows x columns, 256) sine code of each cell of the feature map."""
    wavelengths = 10000 ** (np.arange(WIDTH // 4) / (WIDTH // 4))
    y, x = (np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1, 1, 1)) * 2 * np.pi
    angles = np.concatenate([y / rows, x / columns], axis=1) / wavelengths
    code = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
    return np.asarray(code.reshape(1, -1, WIDTH), dtype=np.float32)


def resnet_tokens(layers: Layers, image: Tensor) -> Tensor:
    """(1, H, W, 3) RGB bytes give the feature map as (1, cells, 2048), row by row."""
    pixels = ops.transpose(ops.convert(image, np.float32), [0, 3, 1, 2])
    mean, deviation = (values.reshape(1, 3, 1, 1) for values in (RGB_MEAN, RGB_DEVIATION))
    feature_map = _resnet(layers, (pixels - constant(mean)) * constant(1 / deviation))
    return reshape(ops.transpose(feature_map, [0, 2, 3, 1]), [1, -1, 2048])


def _resnet(layers: Layers, pixels: Tensor) -> Tensor:
    x = layers.convolution(
        layers.quantised(pixels, "pixels"), f"{RESNET}.conv1", f"{RESNET}.bn1", 2
    )
    x = layers.quantised(ops.relu(x), "stem")
    x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    for stage, blocks in enumerate(RESNET_BLOCKS, start=1):
        for block in range(blocks):
            stride = 2 if stage > 1 and block == 0 else 1
            x = _bottleneck(layers, x, f"{RESNET}.layer{stage}.{block}", stride, block == 0)
    return x


def _bottleneck(layers: Layers, x: Tensor, name: str, stride: int, widens: bool) -> Tensor:
    y = x
    for index, step in ((1, 1), (2, stride)):
        y = layers.convolution(y, f"{name}.conv{index}", f"{name}.bn{index}", step)
        y = layers.quantised(ops.relu(y), f"{name}.conv{index}")
    y = layers.convolution(y, f"{name}.conv3", f"{name}.bn3")
    if widens:
        x = layers.convolution(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        x = layers.quantised(x, f"{name}.downsample")
    return layers.quantised(ops.relu(y + x), name)


def _encoder(layers: Layers, x: Tensor, positions: Tensor) -> Tensor:
    for index in range(DEPTH):
        name = f"model.encoder.layers.{index}"
        placed = x + positions
        x = _attention(layers, f"{name}.self_attn", x, placed, placed, x)
        x = _feed_forward(layers, name, x)
    return x


def _decoder(layers: Layers, memory: Tensor, positions: Tensor) -> Tensor:
    embeddings = layers.weight("model.query_position_embeddings.weight")[None]
    queries, x = constant(embeddings), constant(np.zeros_like(embeddings))
    placed_memory = memory + positions
    for index in range(DEPTH):
        name = f"model.decoder.layers.{index}"
        placed = x + queries
        x = _attention(layers, f"{name}.self_attn", x, placed, placed, x)
        x = _attention(layers, f"{name}.encoder_attn", x, x + queries, placed_memory, memory)
        x = _feed_forward(layers, name, x)
    return layers.layer_norm(x, "model.decoder.layernorm")


def _attention(layers: Layers, name: str, x: Tensor, *query_key_value: Tensor) -> Tensor:
    query, key, value = (
        layers.exact_linear(tensor, f"{name}.{part}_proj")
        for tensor, part in zip(query_key_value, "qkv", strict=True)
    )
    update = layers.exact_linear(attend(query, key, value, HEADS), f"{name}.out_proj")
    return layers.layer_norm(x + update, f"{name}_layer_norm")


def _feed_forward(layers: Layers, name: str, x: Tensor) -> Tensor:
    hidden = ops.relu(layers.linear(x, f"{name}.fc1"))
    return layers.layer_norm(x + layers.linear(hidden, f"{name}.fc2"), f"{name}.final_layer_norm")
