"""Rewrites of plain 1.0 that remove the cause of a certification finding, or a false alarm.

Each but `add_idle_module` takes a `Subject` and the path of one finding in it, and returns a new subject,
or None where it does not apply.
"""
