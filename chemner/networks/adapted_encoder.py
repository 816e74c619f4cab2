"""The `accurate` tagger: a frozen BERT encoder, low-rank changes to it, and a head."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from chemner.networks.pretrained import load_encoder
from chemner.text.labels import KINDS, TAGS
from chemner.text.pieces import PLACES


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(
            torch.randn(rank, frozen.in_features) / math.sqrt(frozen.in_features)
        )
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, values: Tensor) -> Tensor:
        rows = values.flatten(0, -2)
        changed = torch.addmm(self.frozen(rows), rows @ self.down.T, self.up.T)
        return changed.view(*values.shape[:-1], -1)

    def merged(self) -> nn.Linear:
        self.frozen.weight.data = self.frozen.weight.float() + self.up.detach() @ self.down.detach()
        return self.frozen


class AdaptedEncoder(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.encoder, self.word_pieces = load_encoder(
            settings, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        del self.encoder.encoder.layer[settings["layers"] :]
        self.encoder.requires_grad_(False)
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, nn.Linear):
                self.encoder.set_submodule(name, LowRank(module, settings["rank"]))
        width = self.encoder.config.hidden_size
        # Word pieces do not show the spaces around punctuation, which tell where a name ends.
        self.spacing = nn.Parameter(torch.zeros(width))
        self.places = nn.Embedding(PLACES, 256)
        self.hidden = nn.Linear(2 * width, 256)
        self.head = nn.Linear(256, len(TAGS) + len(KINDS))

    def forward(
        self, pieces: Tensor, spaces: Tensor, ends: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Give log-probabilities of tags and of kinds, each [tokens, classes].

        `pieces` and `spaces` are [batch, time]. `ends`, [tokens, 2], points at each token's first
        and last piece among all those of the batch.
        """
        embedded = (
            self.encoder.get_input_embeddings()(pieces) + 0.1 * spaces[..., None] * self.spacing
        )
        states = self.encoder(inputs_embeds=embedded, attention_mask=pieces > 0).last_hidden_state
        both = functional.embedding(ends, states.flatten(0, 1)).flatten(1)
        scores = self.head(functional.gelu(self.hidden(both) + 0.3 * self.places(places))).float()
        return scores[:, : len(TAGS)].log_softmax(-1), scores[:, len(TAGS) :].log_softmax(-1)

    def delta(self) -> dict[str, Tensor]:
        return {name: p.detach().half() for name, p in self.named_parameters() if p.requires_grad}

    def apply_delta(self, delta: dict[str, Tensor]) -> None:
        """Load the trained part and fold it into the encoder, for inference."""
        if delta.keys() != self.delta().keys():
            raise ValueError("the stored weights do not fit this encoder")
        self.load_state_dict({**self.state_dict(), **delta})
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, LowRank):
                self.encoder.set_submodule(name, module.merged())
