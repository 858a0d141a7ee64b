from typing import Any

from rest_framework import views
from rest_framework.response import Response

from benchmark.errors import Refused


def api_exception_handler(error: Exception, context: Any) -> Response | None:
    if isinstance(error, RecursionError):
        error = Refused("The request is nested too deeply.")
    if not isinstance(error, Refused):
        return views.exception_handler(error, context)
    body = {error.field: [str(error)]} if error.field else {"detail": str(error)}
    return Response(body, status=error.status)
