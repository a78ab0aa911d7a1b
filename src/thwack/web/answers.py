"""Answering a request from a worker. The work lasts only as long as the client is there to hear the answer."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from thwack.errors import ThwackError
from thwack.web.problems import described, refusal
from thwack.web.workers import Lane, Task

LINES = "application/x-ndjson"


async def answer(request: Request, lane: Lane, task: Task) -> Response:
    """The task's result. A client that accepts `LINES` gets a line for each report of progress first."""
    if LINES in request.headers.get("accept", ""):
        return StreamingResponse(_lines(lane.run(task)), media_type=LINES)
    result = asyncio.create_task(_result(lane.run(task)))
    gone = asyncio.create_task(_until_gone(request))
    try:
        await asyncio.wait((result, gone), return_when=asyncio.FIRST_COMPLETED)
        return result.result() if result.done() else refusal(400, "The client left before the answer was ready.")
    finally:
        result.cancel()
        gone.cancel()


async def _result(reports: AsyncGenerator[tuple[str, str]]) -> Response:
    results = [text async for kind, text in reports if kind == "result"]
    return Response(results[0], media_type="application/json")


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _lines(reports: AsyncGenerator[tuple[str, str]]) -> AsyncIterator[str]:
    try:
        async with aclosing(reports):
            async for kind, text in reports:
                yield f'{{"{kind}": {text}}}\n'
    except ThwackError as error:
        yield json.dumps(described(error)) + "\n"
