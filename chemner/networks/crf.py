"""A conditional random field that allows only valid sequences of tags."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_NEVER = -1e6
_OUTSIDE = 0


def _may_follow(before: str, after: str, tags: Sequence[str]) -> bool:
    is_open, goes_on = before in "BI", after in "IE"
    return is_open == goes_on if "E" in tags else is_open or not goes_on


class Crf(nn.Module):
    """`scores` are [batch, time, tags], and `mask` is true for the words that are no padding."""

    def __init__(self, tags: Sequence[str]) -> None:
        """`tags` are BIO or BIOES, with O first."""
        super().__init__()
        self.steps = nn.Parameter(torch.zeros(len(tags), len(tags)))
        """From the row's tag to the column's. A sentence starts as if after an O."""
        forbidden = [[_NEVER * (not _may_follow(a, b, tags)) for b in tags] for a in tags]
        self.forbidden: Tensor
        self.register_buffer("forbidden", torch.tensor(forbidden), persistent=False)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The negative log-likelihood, summed over the batch."""
        before = nn.functional.pad(tags, (1, 0), value=_OUTSIDE)[:, :-1]
        own = scores.gather(2, tags[..., None])[..., 0] + self._allowed()[before, tags]
        return self._total(scores, mask).sum() - (own * mask).sum()

    def best(self, scores: Tensor, mask: Tensor) -> list[list[int]]:
        """The likeliest sequences, by Viterbi's algorithm."""
        steps = self._allowed()
        reached, sources = scores[:, 0] + steps[_OUTSIDE], []
        for time in range(1, scores.shape[1]):
            further, source = (reached[:, :, None] + steps).max(1)
            reached = torch.where(mask[:, time, None], further + scores[:, time], reached)
            sources.append(source.tolist())
        paths = [[tag] for tag in (reached + self.forbidden[:, _OUTSIDE]).argmax(1).tolist()]
        for row, length in enumerate(mask.sum(1).tolist()):
            for source_of in reversed(sources[: length - 1]):
                paths[row].append(source_of[row][paths[row][-1]])
        return [path[::-1] for path in paths]

    def chances(self, scores: Tensor, mask: Tensor) -> Tensor:
        """Each tag's probability at each word, which is the gradient of the total."""
        with torch.enable_grad():
            scores = scores.detach().requires_grad_()
            return torch.autograd.grad(self._total(scores, mask).sum(), scores)[0]

    def _allowed(self) -> Tensor:
        return self.steps + self.forbidden

    def _total(self, scores: Tensor, mask: Tensor) -> Tensor:
        steps, (first, *rest) = self._allowed(), scores.unbind(1)
        reached = first + steps[_OUTSIDE]
        for own, is_word in zip(rest, mask[:, 1:, None].unbind(1), strict=True):
            reached = torch.where(
                is_word, (reached[:, :, None] + steps).logsumexp(1) + own, reached
            )
        return (reached + self.forbidden[:, _OUTSIDE]).logsumexp(1)
