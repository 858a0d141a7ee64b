class Refused(Exception):
    """A request that cannot be met as things stand. The message is for the person who made it."""

    def __init__(self, message: str, field: str = "", status: int = 400) -> None:
        super().__init__(message)
        self.field = field
        self.status = status
