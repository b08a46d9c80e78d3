"""Works out, offline, what a 1.0 or 2.0 template would deploy, and how two templates differ in that.

It shares with the converter only what reads a template, and the built-in functions, which are held to the engine.
It builds resource ids with code of its own, so that it cannot repeat a transform's mistake and then approve of it.

`deployment` runs a template and gives a `trace`. `pairs` runs two, and `comparison` holds their traces against each
other. `exploration` chooses the parameter sets, `verdicts` is `verify`, `changes` is `diff`, and `expansion` is
`expand`.
"""
