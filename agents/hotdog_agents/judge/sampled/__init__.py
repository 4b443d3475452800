"""With refill: the sampled and the proven bounds, and the quick estimate."""
