"""Lets AllenNLP 2.10.1 start beside current libraries. `make allennlp` has a .pth file load it."""

import os
import sys
from pathlib import Path
from unittest.mock import MagicMock


def mend() -> None:
    import huggingface_hub
    import torch
    import transformers

    # AllenNLP imports these before it loads any plugin. Training a tagger uses none of them.
    huggingface_hub.HfFolder = huggingface_hub.Repository = None
    for name in ("torchvision", "torchvision.ops", "torchvision.ops.boxes"):
        sys.modules[name] = MagicMock(__spec__=MagicMock())
    # On the class, since transformers replaces its module as it loads more of itself.
    type(transformers).AdamW = torch.optim.AdamW

    # Jsonnet fails on a variable that is not set.
    for name in ("CHEMNER_DATA", "CHEMNER_ENCODER"):
        os.environ.setdefault(name, "")
    has_folder = any(word.startswith(("-s", "--serialization-dir")) for word in sys.argv)
    configs = [word for word in sys.argv if word.endswith((".jsonnet", ".json"))]
    if sys.argv[1:2] == ["train"] and configs and not has_folder:
        sys.argv += "-s", str(Path("runs", "allennlp", Path(configs[0]).stem))


if Path(sys.argv[0]).name == "allennlp":
    mend()
