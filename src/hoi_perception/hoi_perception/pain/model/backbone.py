"""Section 3.2: ResNet-50, and the 1 x 1 projection from 2048 channels to 256."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hoi_perception.networks.detr.graph import RESNET_BLOCKS, RGB_DEVIATION, RGB_MEAN, WIDTH


class FrozenNorm(nn.Module):
    """Batch norm with fixed statistics, as in DETR: a batch of four is too small to measure."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        for name, value in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            self.register_buffer(name, torch.full([channels], float(value)))

    def forward(self, convolution: nn.Conv2d, x: Tensor) -> Tensor:
        """The convolution and this norm in one pass over `x`."""
        gain = self.weight * (self.running_var + 1e-5).rsqrt()
        kernel = convolution.weight * gain[:, None, None, None]
        bias = self.bias - gain * self.running_mean
        return functional.conv2d(x, kernel, bias, convolution.stride, convolution.padding)


def _normed(inputs: int, outputs: int, size: int, stride: int = 1) -> tuple[nn.Conv2d, FrozenNorm]:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), FrozenNorm(outputs)


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normed(inputs, width, 1)
        self.conv2, self.bn2 = _normed(width, width, 3, stride)
        self.conv3, self.bn3 = _normed(width, 4 * width, 1)
        widens = inputs != 4 * width
        self.downsample = nn.ModuleList(_normed(inputs, 4 * width, 1, stride) if widens else ())

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn2(self.conv2, self.bn1(self.conv1, x).relu_()).relu_()
        if self.downsample:
            x = self.downsample[1](self.downsample[0], x)
        return self.bn3(self.conv3, y).add_(x).relu_()


def _stage(inputs: int, width: int, blocks: int, stride: int) -> nn.Sequential:
    rest = (Bottleneck(4 * width, width, 1) for _ in range(blocks - 1))
    return nn.Sequential(Bottleneck(inputs, width, stride), *rest)


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normed(3, 64, 7, 2)
        self.layer1, self.layer2, self.layer3, self.layer4 = map(
            _stage, (64, 256, 512, 1024), (64, 128, 256, 512), RESNET_BLOCKS, (1, 2, 2, 2)
        )
        self.projection = nn.Linear(2048, WIDTH)
        for early in (self.conv1, self.layer1):  # As in DETR.
            early.requires_grad_(False)

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, height, width, 3) RGB bytes give (B, T, 256), row by row."""
        x = pixels.float()
        x = ((x - x.new_tensor(RGB_MEAN)) / x.new_tensor(RGB_DEVIATION)).permute(0, 3, 1, 2)
        x = functional.max_pool2d(self.bn1(self.conv1, x).relu_(), 3, 2, 1)
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.projection(x.flatten(2).transpose(1, 2))
