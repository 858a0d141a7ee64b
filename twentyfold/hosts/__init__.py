"""The child processes in which users' own code runs, apart from the apps."""
