"""The transforms of `--prune`. Each takes one level, and `conversion.pruning` leads them from the root down."""
