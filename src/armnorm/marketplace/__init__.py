"""An offer: its folder, its package, and what Partner Center demands of it."""
