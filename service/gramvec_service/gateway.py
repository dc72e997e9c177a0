"""What every request goes through: keys, limits, the pinned model, load, metrics and the log."""

import asyncio
import hmac
import logging
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import pydantic
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gramvec import BadInput, NoVector

from . import limits
from .direct import Context, Direct
from .errors import Refusal, refusal
from .live import Live
from .metrics import OTHER, Metrics
from .settings import Deployment

MODEL_HEADER = b"x-gramvec-model"
PAGES = ("/docs", "/openapi.json")  # FastAPI answers these itself
OPEN = ("/", "/health", *PAGES)  # need no key: they say nothing of the model's words
LIGHT_BYTES = 4096  # a request past either of these is heavy
LIGHT_MICROSECONDS = 1500
ONE_WRITE = 1 << 16

log = logging.getLogger("gramvec")


class _Exchange:
    """One request and its reply."""

    __slots__ = ("context", "heavy", "raw", "receive", "send", "status")

    def __init__(self, context: Context, receive: Receive, send: Send) -> None:
        self.context, self.receive, self.send = context, receive, send
        self.raw, self.status, self.heavy = b"", 0, False

    async def start(self, status: int, headers: list[tuple[bytes, bytes]]) -> None:
        self.status = status
        headers.append((MODEL_HEADER, self.context.model.fingerprint.encode()))
        await self.send({"type": "http.response.start", "status": status, "headers": headers})

    async def reply(
        self,
        status: int,
        kind: bytes,
        pieces: list[bytes],
        more: Iterable[tuple[bytes, bytes]] = (),
    ) -> None:
        size = sum(map(len, pieces))
        await self.start(
            status, [(b"content-type", kind), (b"content-length", b"%d" % size), *more]
        )
        if size > ONE_WRITE:
            async with asyncio.timeout(self.context.settings.timeout):
                for piece in pieces:
                    await self.send(
                        {"type": "http.response.body", "body": piece, "more_body": True}
                    )
                    await asyncio.sleep(0)
            pieces = []
        await self.send({"type": "http.response.body", "body": b"".join(pieces)})

    async def relay(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            await self.start(message["status"], list(message["headers"]))
        else:
            await self.send(message)


class Gateway:
    """Light requests run on the event loop. Heavy ones queue for one thread, so they cannot
    stall the light ones, and the queue is bounded, so neither can they use up memory."""

    def __init__(self, app: ASGIApp, routes: list[APIRoute], deployment: Deployment) -> None:
        self._app, self._settings = app, deployment.settings
        self._routes = {(method, r.path): Direct(r) for r in routes for method in r.methods or ()}
        self._paths = {route.path for route in routes}
        self._metrics = Metrics(deployment.scratch, self._paths)
        self._live = Live(deployment, self._metrics)
        self._keys = [key.encode() for key in self._settings.keys]
        self._thread, self._pending = ThreadPoolExecutor(1), 0
        self._logs = self._settings.access_log or self._settings.log_words

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, path = time.perf_counter(), scope["path"]
        exchange = _Exchange(
            Context(self._live.model, self._metrics, self._settings), receive, send
        )
        try:
            await self._answer(scope, exchange)
        except ConnectionAbortedError:
            pass
        except Exception as error:
            if not exchange.status:
                no = self._refusal(error)
                await exchange.reply(no.status, b"application/json", [no.body], no.headers)
        finally:
            self._pending -= exchange.heavy
        route, seconds = path if path in self._paths else OTHER, time.perf_counter() - started
        self._metrics.request(route, exchange.status, seconds)
        if self._logs:
            facts = {"route": route, "status": exchange.status, "ms": round(1000 * seconds, 2)}
            if self._settings.log_words:
                facts["query"] = exchange.raw[:1000].decode(errors="replace")
            log.info(scope["method"], extra={"facts": facts})

    @staticmethod
    def _refusal(error: Exception) -> Refusal:
        if isinstance(error, Refusal):
            return error
        if isinstance(error, BadInput | NoVector | pydantic.ValidationError):
            return refusal(error)
        if isinstance(error, TimeoutError):
            return Refusal("timeout", "the request did not arrive in time")
        log.error("A request failed", exc_info=error)
        return Refusal("internal", "the service failed: its log has the cause")

    async def _answer(self, scope: Scope, exchange: _Exchange) -> None:
        headers, context, method = dict(scope["headers"]), exchange.context, scope["method"]
        if self._keys and scope["path"] not in OPEN:
            self._authorise(headers.get(b"authorization", b""))
        if MODEL_HEADER in headers and headers[MODEL_HEADER] != context.model.fingerprint.encode():
            raise Refusal("model_changed", f"the live model is {context.model.fingerprint}")
        route = self._routes.get(("GET" if method == "HEAD" else method, scope["path"]))
        if route is None:
            if scope["path"] not in PAGES or method not in ("GET", "HEAD"):
                raise self._no_route(scope["path"])
            return await self._app(scope, exchange.receive, exchange.relay)

        raw = await self._body(headers, exchange) if route.has_body else scope["query_string"]
        exchange.raw, run = raw, asyncio.get_running_loop().run_in_executor
        if len(raw) > LIGHT_BYTES:
            self._admit(exchange)
            pieces = await run(
                self._thread, lambda: route.answer(context, route.parse(raw, self._settings))
            )
        elif (query := route.parse(raw, self._settings)) and query.microseconds(
            context.model
        ) > LIGHT_MICROSECONDS:
            self._admit(exchange)
            pieces = await run(self._thread, route.answer, context, query)
        else:
            pieces = route.answer(context, query)
        return await exchange.reply(200, route.content_type, pieces)

    def _authorise(self, header: bytes) -> None:
        scheme, _, given = header.partition(b" ")
        matches = sum(hmac.compare_digest(given.strip(), key) for key in self._keys)
        if not matches or scheme.lower() != b"bearer":
            raise Refusal("unauthorized", "send a valid key as: Authorization: Bearer KEY")

    def _no_route(self, path: str) -> Refusal:
        allowed = [method for method, known in self._routes if known == path] + ["GET"] * (
            path in PAGES
        )
        if not allowed:
            return Refusal("not_found", "no such route: /docs lists them")
        no = Refusal("method_not_allowed", f"{path} takes {' or '.join(allowed)}")
        no.headers.append((b"allow", ", ".join(allowed).encode()))
        return no

    def _admit(self, exchange: _Exchange) -> None:
        if not exchange.heavy:
            if self._pending >= self._settings.max_pending:
                raise Refusal("overloaded", "too many heavy requests are waiting: try again")
            self._pending, exchange.heavy = self._pending + 1, True

    async def _body(self, headers: dict[bytes, bytes], exchange: _Exchange) -> bytes:
        stated = int(headers.get(b"content-length", 0))
        limits.within("the body", stated, self._settings, "max_body")
        if stated > LIGHT_BYTES:
            self._admit(exchange)
        # A light body is nearly always here already, and a timer would cost more than reading it.
        message: Message = (
            {"type": "", "more_body": True} if exchange.heavy else await exchange.receive()
        )
        parts = [message.get("body", b"")]
        size = len(parts[0])
        if message.get("more_body"):
            async with asyncio.timeout(self._settings.timeout):
                while message.get("more_body") and size <= self._settings.max_body:
                    if size > LIGHT_BYTES:
                        self._admit(exchange)
                    message = await exchange.receive()
                    parts.append(message.get("body", b""))
                    size += len(parts[-1])
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        limits.within("the body", size, self._settings, "max_body")
        return b"".join(parts)
