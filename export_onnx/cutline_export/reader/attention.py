"""DeBERTa's attention, rearranged for short texts. The result is the same.

The library projects all 512 relative positions on every pass, and scores each token against all of them,
which costs more than a short pair itself. Here the projections are constants, and only the distances
that occur are scored.
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

_MASKED = -1e4
"""Low enough to vanish in a softmax, and within the range of fp16."""


def padding(mask: Tensor) -> Tensor:
    """What to add to attention scores, so that padding gets no weight."""
    return (1 - mask[:, None, None].float()) * _MASKED


def position_rows(longest: int, buckets: int, farthest: int, middle: int) -> tuple[Tensor, Tensor]:
    """The position table's row for a key that lies k - longest after its query, and for the reverse."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    distances = torch.arange(-longest, longest)
    if buckets > 0:
        distances = make_log_bucket_position(distances, buckets, farthest)
    rows = (distances.long() + middle).clamp(0, 2 * middle - 1)
    return rows.flip(0).roll(1), rows


class Attention:
    """One layer's attention for up to `longest` tokens. Later tuning leaves its positions alone."""

    @torch.no_grad()
    def __init__(self, layer: Any, encoder: Any, longest: int) -> None:
        self.layer, self.longest, self.heads = layer, longest, layer.num_attention_heads
        self.scale = 1 / math.sqrt(3 * layer.attention_head_size)
        keys, queries = position_rows(
            longest, layer.position_buckets, layer.max_relative_positions, layer.pos_ebd_size
        )
        positions = encoder.get_rel_embedding()
        self.keys = self._table(layer.key_proj(positions[keys]))
        self.queries = self._table(layer.query_proj(positions[queries]) * self.scale)

    def _table(self, projected: Tensor) -> Tensor:
        return projected.view(2 * self.longest, self.heads, -1).permute(1, 2, 0).contiguous()

    def __call__(self, hidden: Tensor, mask: Tensor) -> Tensor:
        batch, length = hidden.shape[0], hidden.shape[1]
        query, key, value = (
            projection(hidden).view(batch, length, self.heads, self.layer.attention_head_size).transpose(1, 2)
            for projection in (self.layer.query_proj, self.layer.key_proj, self.layer.value_proj)
        )
        query = query * self.scale
        scores: Tensor = query @ key.transpose(2, 3) + self._by_distance(query, self.keys)
        scores = scores + self._by_distance(key, self.queries).transpose(2, 3)
        weights = (scores + padding(mask)).softmax(-1)
        attended: Tensor = weights @ value
        return attended.transpose(1, 2).reshape(batch, length, self.layer.all_head_size)

    def _by_distance(self, tokens: Tensor, table: Tensor) -> Tensor:
        """Each token's score for each other's distance. Reading rows one shorter shifts each by one."""
        batch, length = tokens.shape[0], tokens.shape[2]
        scores = tokens @ table[:, :, self.longest - length : self.longest + length].to(tokens.device)
        shifted = scores.reshape(batch, self.heads, -1)[:, :, length:]
        return shifted.reshape(batch, self.heads, length, 2 * length - 1)[..., :length]
