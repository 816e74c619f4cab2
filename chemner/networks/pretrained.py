"""Loading a BERT encoder from the hub or a folder."""

from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from chemner.errors import DeviceError, ModelError
from chemner.text.pieces import cased_word_pieces


def load_encoder(settings: dict[str, Any], **options: Any) -> tuple[Any, Tokenizer]:
    """Give the encoder without its pooler, and its word pieces."""
    name, revision = settings["encoder"], settings["revision"]
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        encoder = AutoModel.from_pretrained(name, revision=revision, **options)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot load the encoder {name}. Connect to huggingface.co once, or run "
            f"`hf download {name} --revision {revision}` elsewhere and copy the cache that "
            "HF_HOME names. For training, CHEMNER_ENCODER names another encoder"
        ) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()
    encoder.pooler = None
    return encoder, cased_word_pieces(tokenizer.get_vocab())


def checked_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise DeviceError(
            f"PyTorch cannot use the device {name!r}: {str(error).splitlines()[0]}"
        ) from error


def fastest_type(device: torch.device) -> torch.dtype:
    """A CPU with bfloat16 instructions runs an encoder several times faster in it."""
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if device.type == "cpu" and has_instructions else torch.float32
