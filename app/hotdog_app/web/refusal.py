"""The error that turns a request down."""

from http import HTTPStatus

from hotdog_env import HotDogError


class Refusal(HotDogError):
    """A request that is turned down.

    Args:
        message: The cause, in English.
        code: The kind of cause, which the page translates.
        status: Of the HTTP response.
    """

    def __init__(
        self, message: str, code: str = "bad_request", status: int = HTTPStatus.BAD_REQUEST
    ) -> None:
        super().__init__(message)
        self.code = code
        self.status = int(status)
