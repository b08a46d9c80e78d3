"""Values that are only partly known before deployment, and what functions and types make of them."""
