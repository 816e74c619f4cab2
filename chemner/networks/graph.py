"""The `graph` recognizer: a map of atoms, a classifier of pairs, and a reader of labels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from chemner.image import symbols

_SAMPLES_PER_PAIR = 9


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    # Even sizes keep a strided output centred on its cell.
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - stride) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = convolution(channels, channels)
        self.second = convolution(channels, channels)[:2]

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.second(self.first(features)), inplace=True)


class AtomFinder(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.fine = nn.Sequential(convolution(16, fine), Residual(fine))
        self.middle = nn.Sequential(convolution(fine, middle, 2, 2), Residual(middle))
        self.coarse = nn.Sequential(convolution(middle, coarse, 2, 2), Residual(coarse))
        self.to_middle = convolution(coarse, middle, 1)
        self.merged_middle = convolution(middle, middle)
        self.to_fine = convolution(middle, fine, 1)
        self.merged_fine = nn.Sequential(convolution(fine, fine), convolution(fine, fine))
        self.head = nn.Conv2d(fine, symbols.MAP_CHANNELS, 1)
        with torch.no_grad():
            self.head.bias[symbols.PEAK] = -4.0  # type: ignore[index]

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, 1, height, width] to a map and features, [batch, height/4, width/4, channels]."""
        cells = functional.pixel_unshuffle(ink, symbols.STRIDE)
        if self.training:
            cells = cells.contiguous(memory_format=torch.channels_last)
        fine = self.fine(cells)
        middle = self.middle(fine)
        middle = self.merged_middle(middle + _doubled(self.to_middle(self.coarse(middle))))
        features = self.merged_fine(fine + _doubled(self.to_fine(middle)))
        return self.head(features).permute(0, 2, 3, 1).float(), features.permute(0, 2, 3, 1)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class BondClassifier(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.sample = nn.Linear(channels, channels)
        self.geometry = nn.Sequential(nn.Linear(5, 32), nn.ReLU(), nn.Linear(32, channels))
        self.classify = nn.Sequential(
            nn.Linear(_SAMPLES_PER_PAIR * channels, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, len(symbols.PAIR_CLASSES) + 1),
        )
        self.along: Tensor
        self.register_buffer("along", torch.linspace(0, 1, _SAMPLES_PER_PAIR)[:, None])

    def forward(self, features: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        """Give each pair's class scores and, last, whether a bracket crosses its bond.

        `features` is [rows, columns, channels]; `starts` and `ends` are [pairs, 2] pixels, at
        least half a cell inside it.
        """
        steps = ends - starts
        cells = (starts[:, None] + steps[:, None] * self.along) / symbols.STRIDE - 0.5
        corner = cells.floor()
        across, down = (cells - corner).to(features.dtype).unbind(-1)
        columns = features.shape[1]
        flat = features.flatten(0, 1)
        index = corner[..., 1].long() * columns + corner[..., 0].long()

        def row(at: Tensor) -> Tensor:
            left, right = functional.embedding(at, flat), functional.embedding(at + 1, flat)
            return left + (right - left) * across[..., None]

        upper = row(index)
        sampled = upper + (row(index + columns) - upper) * down[..., None]
        length = steps.square().sum(1, keepdim=True).sqrt()
        x, y = (steps / length).split(1, 1)
        shape = torch.cat([x, y, x * x - y * y, 2 * x * y, length / symbols.BOND_LENGTH - 1], 1)
        hidden = functional.relu(self.sample(sampled) + self.geometry(shape)[:, None])
        scores: Tensor = self.classify(hidden.flatten(1)).float()
        return scores


class LabelReader(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            convolution(1, 32, 4, 2),
            convolution(32, 32),
            nn.MaxPool2d((2, 1)),
            convolution(32, 64),
            nn.MaxPool2d((2, 1)),
        )
        self.columns = self._along(64, hidden, symbols.STRIP_HEIGHT // 8, 1)
        self.context = nn.ModuleList(self._along(hidden, hidden, 1, gap) for gap in (1, 2, 3))
        self.head = nn.Conv2d(hidden, len(symbols.ALPHABET), 1)

    @staticmethod
    def _along(inputs: int, outputs: int, rows: int, gap: int) -> nn.Sequential:
        layer = nn.Conv2d(
            inputs, outputs, (rows, 3), padding=(0, gap), dilation=(1, gap), bias=False
        )
        return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())

    def forward(self, strip: Tensor) -> Tensor:
        """[batch, 1, height, width] to log-probabilities, [batch, width/2, characters]."""
        features = self.columns(self.shapes(strip))
        for layer in self.context:
            features = features + layer(features)
        scores: Tensor = self.head(features)[:, :, 0].transpose(1, 2).float()
        return scores.log_softmax(-1)


class GraphNetwork(nn.Module):
    def __init__(self, *, widths: list[int], bond_hidden: int, reader_hidden: int) -> None:
        super().__init__()
        self.atoms = AtomFinder(widths)
        self.bonds = BondClassifier(widths[0], bond_hidden)
        self.reader = LabelReader(reader_hidden)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
