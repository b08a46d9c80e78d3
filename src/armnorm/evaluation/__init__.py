"""Works out, offline, what a 1.0 or 2.0 template would deploy.

It shares with the converter only what reads a template: the JSON reader, the normalizer and the expression parser.
It builds resource ids with code of its own, so that it cannot repeat a transform's mistake and then approve of it.
"""
