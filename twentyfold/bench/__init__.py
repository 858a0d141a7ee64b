"""Benchmarks of Twentyfold itself.

Each is a module with `add_arguments(parser)`, `run(options)`, which returns a JSON document, and
`show(document)`. The first line of its docstring is its help. The `bench` command lists them.
"""
