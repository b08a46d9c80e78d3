"""The pipeline, its audit, and why a template is 2.0."""
