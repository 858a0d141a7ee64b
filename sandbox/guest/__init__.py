"""Code that runs inside a sandbox.

A foreign suite brings its own interpreter, so every module here uses the standard library of
Python 3.10 and nothing else. None imports lazily, since a suite may take the name `sandbox`.
"""
