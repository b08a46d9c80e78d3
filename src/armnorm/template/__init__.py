"""One template level and its modules: structure, canonical keys, and where its expressions are."""
