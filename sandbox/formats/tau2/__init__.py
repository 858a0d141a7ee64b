"""tau2-bench, read from a copy that the operator supplies."""
