"""Running the `accurate` network, on PyTorch."""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from chemner.model_folder import ModelFolder
from chemner.networks.adapted_encoder import AdaptedEncoder
from chemner.networks.crf import Crf
from chemner.networks.pretrained import checked_device, fastest_type
from chemner.text.labels import TAGS
from chemner.text.pieces import piece_batch
from chemner.text.windows import Scores


class AdaptedEncoderEngine:
    def __init__(self, folder: ModelFolder, *, device: str) -> None:
        place = checked_device(device)
        self._network = AdaptedEncoder(folder.record["architecture"])
        self._network.apply_delta(safetensors.torch.load(folder.read("delta.safetensors")))
        self._network.eval().to(place, fastest_type(place))
        self._word_pieces = self._network.word_pieces
        self._crf = Crf(TAGS).requires_grad_(False)
        self._limit = self._network.encoder.config.max_position_embeddings

    def __call__(self, tokens: list[str]) -> Scores:
        return self.score([tokens])

    def piece_count(self, tokens: list[str]) -> int:
        return len(self._word_pieces.encode("".join(tokens)))

    def score(self, sequences: Sequence[list[str]]) -> Scores:
        """Score short sequences in one batch. Their tokens follow each other in the result."""
        arrays = piece_batch(sequences, self._word_pieces)
        if arrays["pieces"].shape[1] > self._limit:
            halves = [
                half for s in sequences for half in (s[: len(s) // 2], s[len(s) // 2 :]) if half
            ]
            tags, kinds = zip(*(self.score([half]) for half in halves), strict=True)
            return np.concatenate(tags), np.concatenate(kinds)
        weight = self._network.spacing
        inputs = {
            name: torch.from_numpy(values).to(weight.device) for name, values in arrays.items()
        }
        with torch.no_grad():
            scores = self._network(**{**inputs, "spaces": inputs["spaces"].to(weight.dtype)})
        return self._valid(scores[0].cpu(), list(map(len, sequences))), scores[1].cpu().numpy()

    def _valid(self, tags: torch.Tensor, lengths: list[int]) -> NDArray[np.float32]:
        """Each tag's share of the valid sequences, so that a name's tokens agree on its ends."""
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        padded = pad_sequence(list(tags.split(lengths)), batch_first=True)
        return self._crf.chances(padded, mask)[mask].clamp(min=1e-9).log().numpy()
