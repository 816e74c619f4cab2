"""The `fast` tagger: a vector for each distinct token, then a BiLSTM over the text."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from chemner.text.labels import KINDS, TAGS
from chemner.text.words import CHARACTER_COUNT


class TokenEncoder(nn.Module):
    """Sees no context, so inference computes each token's vector once and keeps it."""

    def __init__(self, embeddings: Tensor, *, filters: int, width: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(len(embeddings), embeddings.shape[1], padding_idx=0)
        with torch.no_grad():
            self.pieces.weight[1:] = embeddings[1:]
        self.characters = nn.Embedding(CHARACTER_COUNT, 24, padding_idx=0)
        self.spelling = nn.Conv1d(24, filters, 5, padding=2)
        # Convolutions of size 1 treat each token apart, so its vector never depends on the others.
        self.hidden = nn.Conv1d(embeddings.shape[1] + filters, 2 * width, 1)
        self.output = nn.Conv1d(2 * width, width, 1)
        self.shortcut = nn.Conv1d(embeddings.shape[1] + filters, width, 1)
        self.dropout = nn.Dropout(0.1)

    def forward(self, pieces: Tensor, characters: Tensor) -> Tensor:
        """[tokens, piece slots] and [tokens, character slots] to [tokens, width]."""
        count = (pieces > 0).sum(1, keepdim=True).clamp(min=1).float()
        meaning = self.pieces(pieces).sum(1) / count.sqrt()
        if self.training:
            # Hiding the pieces of some tokens makes the spelling learn to stand alone.
            meaning = meaning * (torch.rand_like(count) > 0.1)
        spelling = self.spelling(self.characters(characters).transpose(1, 2)).amax(2)
        both = self.dropout(torch.cat([meaning, spelling], 1))
        both = both.T[None] if self.training else both[:, :, None]
        vectors: Tensor = self.shortcut(both) + self.output(functional.relu(self.hidden(both)))
        vectors = vectors[0].T if self.training else vectors[:, :, 0]
        return functional.layer_norm(vectors, (self.output.out_channels,))


class ContextTagger(nn.Module):
    def __init__(self, *, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.first = nn.LSTM(width, hidden, bidirectional=True)
        self.second = nn.LSTM(2 * hidden, hidden, bidirectional=True)
        self.head = nn.Linear(2 * hidden, len(TAGS) + len(KINDS))
        self.dropout = dropout

    def forward(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """[time, batch, width] to tags' and kinds' log-probabilities, [time, batch, classes]."""
        lower, _ = self.first(self._drop(vectors))
        upper, _ = self.second(self._drop(lower))
        scores = self.head(self._drop(lower + upper)).float()
        return scores[..., : len(TAGS)].log_softmax(-1), scores[..., len(TAGS) :].log_softmax(-1)

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        # One mask for a whole sequence: drawing a number for every value is slow on a CPU.
        return values * functional.dropout(torch.ones_like(values[:1]), self.dropout)


class WordLstm(nn.Module):
    def __init__(
        self, embeddings: Tensor, *, filters: int, width: int, hidden: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder = TokenEncoder(embeddings, filters=filters, width=width)
        self.context = ContextTagger(width=width, hidden=hidden, dropout=dropout)

    def forward(self, pieces: Tensor, characters: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """`rows`, [time, batch], picks among the distinct tokens that the other two spell."""
        vectors = functional.embedding(rows, self.encoder(pieces, characters).float())
        if self.training:
            vectors = vectors * (torch.rand(*rows.shape, 1, device=rows.device) > 0.03)
        scores: tuple[Tensor, Tensor] = self.context(vectors)
        return scores
