"""Image2SMILES: convolutions turn a picture into cells, from which a decoder writes FG-SMILES."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import ResNetConfig, ResNetModel

from chemner.image.cells import PATCH, REACH
from chemner.networks.decoder import Decoder, sinusoids
from chemner.networks.graph import convolution

DIRECTIONS = 12
BOND_FACTS = 6
"""Whether a bond is there, double, triple, in a ring, a wedge or a hash."""


class TruncatedResNet(nn.Module):
    """ResNet-50 without its last two stages, which gives 512×48×48 from 384×384."""

    def __init__(self, *, depths: list[int], width: int) -> None:
        super().__init__()
        stages = ResNetConfig(
            num_channels=1,
            embedding_size=width // 8,
            hidden_sizes=[width // 2, width],
            depths=depths,
        )
        self.resnet = ResNetModel(stages)

    def forward(self, ink: Tensor) -> Tensor:
        """[batch, height, width] bytes to [batch, cells, width]."""
        grid = self.resnet(ink[:, None] / 255).last_hidden_state.permute(0, 2, 3, 1)
        _, rows, columns, width = grid.shape
        down, across = (
            sinusoids(torch.arange(n, device=ink.device), width // 2) for n in (rows, columns)
        )
        places = torch.cat([down[:, None].expand(-1, columns, -1), across.expand(rows, -1, -1)], -1)
        cells: Tensor = (grid + places).flatten(1, 2)
        return cells


class SparseCells(nn.Module):
    """The last convolutions of the compact model, worked out only where an atom may be."""

    def __init__(self, *, channels: int, width: int) -> None:
        super().__init__()
        self.surroundings = nn.Linear((2 * REACH + 1) ** 2 * channels, width)
        self.letters = nn.Sequential(
            convolution(1, 16, 4, 2),
            convolution(16, 32, 4, 2),
            convolution(32, 32),
            convolution(32, 64, 4, 2),
            convolution(64, 48),
            nn.Flatten(),
            nn.Linear(48 * PATCH[0] * PATCH[1] // 64, width),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.mix = nn.Sequential(
            nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.bonds = nn.Linear(width, DIRECTIONS * BOND_FACTS)
        """Only training asks this, so that the cells learn early which bonds leave them."""

    def forward(self, surroundings: Tensor, patches: Tensor, labelled: Tensor) -> Tensor:
        """Give [cells, width]. Patch `k` shows the cell `labelled[k]`."""
        return self.joined(surroundings, self.read(patches), labelled)

    def read(self, patches: Tensor) -> Tensor:
        letters: Tensor = self.norms[1](self.letters(patches[:, None] / 255).float())
        return letters

    def joined(self, surroundings: Tensor, letters: Tensor, labelled: Tensor) -> Tensor:
        cells = self.norms[0](self.surroundings(surroundings.float()).float())
        places = torch.arange(cells.shape[0], device=cells.device)
        cells = cells + (places[:, None] == labelled).float() @ letters
        mixed: Tensor = self.norms[2](cells + self.mix(cells))
        return mixed


class Image2Smiles(nn.Module):
    def __init__(self, settings: dict[str, Any], token_count: int) -> None:
        super().__init__()
        width = settings["decoder"]["width"]
        self.is_sparse = "trunk" in settings
        self.cells = (
            SparseCells(channels=settings["trunk"]["channels"], width=width)
            if self.is_sparse
            else TruncatedResNet(depths=settings["resnet_depths"], width=width)
        )
        self.decoder = Decoder(token_count, points=self.is_sparse, **settings["decoder"])
