"""Every refusal leaves the API in one form: a title, and messages by field."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse


class Problem(Exception):
    def __init__(self, status: int, title: str, errors: dict[str, list[str]] | None = None) -> None:
        super().__init__(title)
        self.status = status
        self.title = title
        self.errors = errors or {}


def invalid(field: str, message: str, status: int = 422) -> Problem:
    return Problem(status, "Some fields need attention.", {field: [message]})


def install(app: FastAPI) -> None:
    @app.exception_handler(Problem)
    def refuse(_: Request, problem: Problem) -> JSONResponse:
        body = {"status": problem.status, "title": problem.title, "errors": problem.errors}
        return JSONResponse(body, problem.status, media_type="application/problem+json")

    @app.exception_handler(RequestValidationError)
    def refuse_request(request: Request, failure: RequestValidationError) -> JSONResponse:
        errors: dict[str, list[str]] = {}
        for error in failure.errors():
            field = "body" if error["type"] == "json_invalid" else str(error["loc"][-1])
            errors.setdefault(field, []).append(error["msg"].removeprefix("Value error, "))
        return refuse(request, Problem(422, "Some fields need attention.", errors))
