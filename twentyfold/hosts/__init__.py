"""The child processes in which users' own code runs, apart from the apps.

All but `domain_server` may run in a team's own interpreter, so they keep to the standard library of
Python 3.10.
"""
