"""The classical Transformer decoder, which may also point at the cell that each token is about."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from chemner.image.trail import Status

_FAR_BELOW = -1e4
_DEPTHS = 3


class Past(NamedTuple):
    """What a trail tells of each step: all [batch, time], but `statuses` [batch, time, cells]."""

    tokens: Tensor
    current: Tensor
    pointed: Tensor
    depths: Tensor
    statuses: Tensor


def sinusoids(positions: Tensor, width: int) -> Tensor:
    rates = 10_000 ** (-torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[..., None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


def _turned(values: Tensor, turn: Tensor | None, way: int = 1) -> Tensor:
    """Rotate pairs of channels by angles that follow the place, so only offsets matter."""
    if turn is None:
        return values
    cosines, sines = turn.to(values.dtype).unbind(0)
    swapped = values.roll(values.shape[-1] // 2, -1)
    return torch.addcmul(values * cosines, swapped, sines, value=way)


def _pick(rows: Tensor, index: Tensor) -> Tensor:
    """[batch, cells, n] at [batch, time] gives [batch, time, n]."""
    return rows.gather(1, index[..., None].expand(-1, -1, rows.shape[2]))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)

    def offered(self, source: Tensor, turn: Tensor | None) -> Tensor:
        """Keys and values, [2, batch, heads, length, channels]."""
        both = self.key_value(source).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return _turned(both, turn)

    def forward(self, states: Tensor, offered: Tensor, bias: Tensor, turn: Tensor | None) -> Tensor:
        queries = _turned(self.query(states).unflatten(-1, (self.heads, -1)).transpose(1, 2), turn)
        keys, values = offered.unbind(0)
        scores = queries @ keys.transpose(-1, -2) * queries.shape[-1] ** -0.5 + bias
        mixed = _turned(scores.softmax(-1).to(values.dtype) @ values, turn, -1)
        out: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return out


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.to_tokens = Attention(width, heads)
        self.to_cells = Attention(width, heads)
        self.feed = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def added(self, number: int, states: Tensor, change: Tensor) -> Tensor:
        normed: Tensor = self.norms[number](states + self.dropout(change))
        return normed


class Pointer(nn.Module):
    """Ties each step to a place, so that the decoder need not learn to keep its place by itself."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        pairs = width // heads // 2
        # In radians a bond. The last third of the channels do not turn, and match by content.
        rates = torch.logspace(math.log10(3.5), math.log10(0.25), pairs)
        rates *= torch.arange(pairs) < 0.7 * pairs
        ways = 2.4 * torch.arange(heads * pairs).view(heads, 1, pairs)
        self.waves: Tensor
        self.register_buffer("waves", rates * torch.cat([ways.cos(), ways.sin()], 1))
        self.slopes = nn.Parameter(torch.linspace(0, 2, heads))
        self.status_bias = nn.Embedding(len(Status), heads)
        self.depths = nn.Embedding(_DEPTHS, width)
        self.recall = nn.Linear(2 * width + heads * pairs, width)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.wanted_status = nn.Linear(width, len(Status))
        self.choose = nn.Sequential(nn.Linear(heads + 2, 16), nn.ReLU(), nn.Linear(16, 1))
        self.look = nn.Sequential(nn.Linear(3 * width + heads * pairs, 2 * width), nn.ReLU())

    def turn(self, places: Tensor) -> Tensor:
        """Cosines and signed sines, [2, batch, heads, length, channels]."""
        angles = self._angles(places)
        cosines, sines = angles.cos(), angles.sin()
        return torch.stack([torch.cat([cosines, cosines], -1), torch.cat([-sines, sines], -1)])

    def pair(self, cells: Tensor, places: Tensor, current: Tensor, pointed: Tensor) -> Tensor:
        """Two cells, and the way from one to the other."""
        angles = self._angles(_pick(places, pointed) - _pick(places, current))
        way = (angles + angles.new_tensor(math.pi / 4)).sin().transpose(1, 2).flatten(2)
        return torch.cat([_pick(cells, current), _pick(cells, pointed), way.to(cells.dtype)], -1)

    def _angles(self, places: Tensor) -> Tensor:
        # Not a product of matrices, which half precision would round.
        across, down = places[:, None].split(1, -1)
        angles: Tensor = across * self.waves[:, :1] + down * self.waves[:, 1:]
        return angles


class Decoder(nn.Module):
    def __init__(
        self,
        token_count: int,
        *,
        width: int,
        heads: int,
        layers: int,
        hidden: int,
        dropout: float,
        points: bool,
    ) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.embedding = nn.Embedding(token_count, width)
        self.layers = nn.ModuleList(Layer(width, heads, hidden, dropout) for _ in range(layers))
        self.pointer = Pointer(width, heads) if points else None
        self.head = nn.Linear(2 * width if points else width, token_count)

    def remember(self, cells: Tensor, places: Tensor) -> list[Tensor]:
        """What each layer attends to. It is worked out once for a picture."""
        turn = self.pointer.turn(places) if self.pointer else None
        return [layer.to_cells.offered(cells, turn) for layer in self.layers]  # type: ignore[union-attr, operator]

    def forward(
        self,
        cells: Tensor,
        places: Tensor,
        memory: list[Tensor],
        past: Past,
        cache: list[Tensor] | None = None,
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Give the states, the scores of the cells to point at, and the cache for the next steps.

        `cells` is [batch, cells, width]. A status below 0 marks a cell that is only padding.
        """
        done = cache[0].shape[3] if cache else 0
        times = torch.arange(done + past.tokens.shape[1], device=cells.device)
        causal = (times > times[done:, None]) * _FAR_BELOW
        states = self.embedding(past.tokens) + sinusoids(times[done:], self.width)
        bias, here, there = states.new_zeros(1), None, None
        if pointer := self.pointer:
            has_begun = (times[done:] > 0)[:, None]
            at, statuses = _pick(places, past.current), past.statuses.clamp(min=0)
            distances = (places[:, None] - at[:, :, None]).square().sum(-1).sqrt() * has_begun
            padding = (past.statuses < 0) * _FAR_BELOW
            bias = pointer.status_bias(statuses) - distances[..., None] * pointer.slopes
            bias = (bias + padding[..., None]).permute(0, 3, 1, 2)
            here, there = pointer.turn(at), pointer.turn(_pick(places, past.pointed))
            recalled = pointer.recall(pointer.pair(cells, places, past.current, past.pointed))
            depths = pointer.depths(past.depths.clamp(max=_DEPTHS - 1))
            states = 0.5 * (states + depths) + 2 * recalled * has_begun
        kept = []
        for number, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            offered = layer.to_tokens.offered(states, there)
            kept.append(torch.cat([cache[number], offered], 3) if cache else offered)
            states = layer.added(0, states, layer.to_tokens(states, kept[-1], causal, here))
            states = layer.added(1, states, layer.to_cells(states, memory[number], bias, here))
            states = layer.added(2, states, layer.feed(states))
        if not pointer:
            return states, past.statuses * 0.0, kept
        queries, keys = (
            _turned(values.unflatten(-1, (self.heads, -1)).transpose(1, 2), turn)
            for values, turn in (
                (pointer.query(states), here),
                (pointer.key(cells), pointer.turn(places)),
            )
        )
        matches = (queries @ keys.transpose(-1, -2)).permute(0, 2, 3, 1) * 0.2
        wanted = pointer.wanted_status(states).gather(2, statuses)
        clues = torch.cat([matches, wanted[..., None], distances.clamp(max=4)[..., None]], -1)
        scores = 2 * pointer.choose(clues)[..., 0].float() + matches.float().mean(-1) + wanted
        return states, (scores + padding).log_softmax(-1), kept

    def next_tokens(
        self, states: Tensor, cells: Tensor, places: Tensor, current: Tensor, chosen: Tensor
    ) -> Tensor:
        """Log-probabilities, [batch, time, tokens], given the cells that are pointed at."""
        if pointer := self.pointer:
            pair = pointer.pair(cells, places, current, chosen)
            states = pointer.look(torch.cat([states, pair], -1))
        return functional.log_softmax(self.head(states).float(), -1)
