"""The way a transform ends without a change."""

from verifier.errors import VerifyError


class Declined(VerifyError):
    """The transform cannot be done completely, so none of it is done."""

    def __init__(self, cause: str, remedy: str = "Nothing was changed.") -> None:
        super().__init__(cause, remedy)
