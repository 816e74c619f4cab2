"""What the text models' training has in common."""

from typing import Any

from torch import Tensor
from torch.nn import functional

from chemner.text.labels import KINDS, TAGS
from chemner.training.loop import Batch, describe
from chemner.training.text.examples import NO_KIND


def tagging_losses(tags: Tensor, kinds: Tensor, batch: Batch, size: int) -> dict[str, Tensor]:
    kind_loss = functional.nll_loss(
        kinds.flatten(0, -2), batch["kinds"].flatten(), ignore_index=NO_KIND, reduction="sum"
    )
    return {"tags": -(tags * batch["tags"]).sum() / size, "kinds": 0.2 * kind_loss / size}


def model_record(config: dict[str, Any]) -> dict[str, Any]:
    preprocessing = dict(config["preprocessing"])
    if config["data"].get("train"):
        # A partner that never saw the user's corpus would outvote what was learned from it.
        preprocessing.pop("partner", None)
    return {
        "task": "text",
        "labels": {"tags": TAGS, "kinds": KINDS},
        "preprocessing": preprocessing,
        **describe(config),
    }
