"""The faults that cross module boundaries, sorted by whose they are."""


class InputError(Exception):
    """A file or option that a person can correct. The message says where and how."""


class SandboxError(Exception):
    """A tool server crashed, stalled or overflowed. Never the agent's fault."""


class ProviderError(Exception):
    """A model endpoint kept failing after its retries."""


class EndpointRefused(ProviderError):
    """A bad key, an unknown model or no credit: no retry can help."""


class ContextOverflow(ProviderError):
    """The conversation no longer fits the model."""


class Interrupted(Exception):
    """The caller asked for the trial to be abandoned."""
