"""Rewrites of plain 1.0 that remove the cause of a certification finding, or a false alarm.

Each takes a `Subject` and the path of one finding in it, and returns a new subject, or None where it does not apply.
`add_idle_module` and `blank_default` answer findings that depend on other files, and take a whole template.
"""
