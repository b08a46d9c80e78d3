"""ARM's expression language: immutable nodes, a parser, a printer, and ways to take trees apart."""
