"""Every refusal leaves the API in one form: a title, and messages by field."""

from collections.abc import Sequence

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from pydantic_core import ErrorDetails
from sqlalchemy.exc import IntegrityError

INVALID = "Some fields need attention."


class ProblemOut(BaseModel):
    status: int
    title: str
    errors: dict[str, list[str]]


class Problem(Exception):
    """Raise it anywhere in a request. All that the request has written is undone."""

    def __init__(self, status: int, title: str, errors: dict[str, list[str]] | None = None) -> None:
        super().__init__(title)
        self.body = ProblemOut(status=status, title=title, errors=errors or {})


def invalid(field: str, message: str) -> Problem:
    """The form shows the message beside that field."""
    return Problem(422, INVALID, {field: [message]})


def conflict(message: str) -> Problem:
    """The records are not in a state that allows this."""
    return Problem(409, message)


def message_of(error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        return "There is no such field."
    if error["type"] == "missing" or error["input"] is None:
        return "This is required."
    return (
        error["msg"]
        .removeprefix("Value error, ")
        .replace("Input should", "Must")
        .replace("String should", "Must")
        .rstrip(".")
        + "."
    )


def by_field(errors: Sequence[ErrorDetails]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for error in errors:
        field = [part for part in error["loc"] if isinstance(part, str)][-1]
        found.setdefault(field, []).append(message_of(error))
    return found


def install(app: FastAPI) -> None:
    @app.exception_handler(Problem)
    async def refuse(_: Request, problem: Problem) -> JSONResponse:
        return JSONResponse(problem.body.model_dump(), problem.body.status, media_type="application/problem+json")

    @app.exception_handler(RequestValidationError)
    async def refuse_request(request: Request, failure: RequestValidationError) -> JSONResponse:
        return await refuse(request, Problem(422, INVALID, by_field(failure.errors())))

    @app.exception_handler(IntegrityError)
    async def refuse_write(request: Request, _: IntegrityError) -> JSONResponse:
        return await refuse(request, conflict("This clashes with another record."))
