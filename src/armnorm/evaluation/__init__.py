"""Works out, offline, what a 1.0 or 2.0 template would deploy.

It shares the JSON reader and the expression parser with the converter, and nothing else. In particular it builds
resource ids with code of its own, so that it cannot repeat a transform's mistake and then approve of it.
"""
