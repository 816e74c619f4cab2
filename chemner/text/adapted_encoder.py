"""Running the `accurate` network, on PyTorch."""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch
from transformers import AutoTokenizer

from chemner.errors import ModelError
from chemner.model_folder import ModelFolder
from chemner.networks.adapted_encoder import AdaptedEncoder
from chemner.text.pieces import cased_word_pieces, piece_batch
from chemner.text.windows import Scores


class AdaptedEncoderEngine:
    def __init__(
        self, folder: ModelFolder, *, device: str, dtype: torch.dtype = torch.float32
    ) -> None:
        model = folder.record["architecture"]
        try:
            tokenizer = AutoTokenizer.from_pretrained(model["encoder"], revision=model["revision"])
            self._network = AdaptedEncoder(model)
        except OSError as error:
            raise ModelError(
                f"cannot load the encoder {model['encoder']}. Connect to huggingface.co once, or "
                f"run `hf download {model['encoder']} --revision {model['revision']}` elsewhere "
                "and copy the cache that HF_HOME names"
            ) from error
        self._network.apply_delta(safetensors.torch.load(folder.read("delta.safetensors")))
        self._network.eval().to(device, dtype)
        self._word_pieces = cased_word_pieces(tokenizer.get_vocab())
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
        with torch.inference_mode():
            scores = self._network(**{**inputs, "spaces": inputs["spaces"].to(weight.dtype)})
        return scores[0].cpu().numpy(), scores[1].cpu().numpy()
