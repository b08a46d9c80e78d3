"""Questions about one template level that several transforms ask. Nothing here changes a template."""
