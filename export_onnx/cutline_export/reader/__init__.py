"""The caption reader: its network, its training pairs, and training on them."""
