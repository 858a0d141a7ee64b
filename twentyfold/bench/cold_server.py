"""Runs in a sandbox. All of a server's imports come after the guard, and so after the fork."""

import runpy
import sys

if __name__ == "__main__":
    module, script = sys.argv[1:3]
    sys.argv = [script or module, *sys.argv[3:]]
    if module:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(script, run_name="__main__")
