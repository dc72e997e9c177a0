"""The steps that every request goes through, in order."""

import time

from starlette.types import ASGIApp, Receive, Scope, Send

from gramvec import NoVector

from .. import logs
from ..api.context import Context
from ..errors import Refusal, as_refusal
from ..live_model import LiveModel
from ..metrics import OTHER, Metrics
from ..settings import Settings
from .admission import LIGHT_BYTES, LIGHT_MICROSECONDS, Buffers, HeavyQueue
from .bodies import read_body
from .exchange import MODEL_HEADER, Exchange
from .keys import OPEN_PATHS, authorise
from .routing import Router


class Gateway:
    """The ASGI app. It leaves only the pages that describe the API to `fastapi`."""

    def __init__(
        self,
        fastapi: ASGIApp,
        router: Router,
        live: LiveModel,
        metrics: Metrics,
        settings: Settings,
    ) -> None:
        self._fastapi, self._router, self._live = fastapi, router, live
        self._metrics, self._settings = metrics, settings
        self._keys = [key.encode() for key in settings.keys]
        self._small_body = min(LIGHT_BYTES, settings.max_body)
        self._buffers = Buffers(settings)
        self._heavy = HeavyQueue(settings, self._buffers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, settings = time.perf_counter(), self._settings
        path = self._own_path(scope["path"]) if settings.root_path else scope["path"]
        context = Context(self._live.model, self._metrics, settings)
        exchange = Exchange(context, scope["connection"], self._buffers, receive, send)
        try:
            await self._answer(scope, path, exchange)
        except ConnectionAbortedError:
            pass
        except Exception as error:
            if isinstance(error, NoVector):
                self._metrics.no_vector()
            refusal = as_refusal(error)
            if not exchange.status:
                body, headers = [refusal.body], refusal.headers
                await exchange.reply(refusal.status, b"application/json", body, headers)
            del refusal  # or its traceback would keep this frame, and the body, until a collection
        finally:
            self._buffers.release(exchange.connection)
        label, seconds = self._router.label(path) or OTHER, time.perf_counter() - started
        self._metrics.request(label, exchange.status, seconds)
        if settings.access_log or settings.log_words:
            asked = exchange.asked if settings.log_words else None
            logs.request(scope["method"], label, exchange.status, seconds, asked)

    def _own_path(self, path: str) -> str:
        """Some proxies take the root path off, and some leave it on."""
        root = self._settings.root_path
        if path.startswith(root + "/") and not self._router.label(path):
            return path.removeprefix(root)
        return path

    async def _answer(self, scope: Scope, path: str, exchange: Exchange) -> None:
        headers, fingerprint = dict(scope["headers"]), exchange.context.model.fingerprint
        if self._keys and path not in OPEN_PATHS:
            authorise(headers.get(b"authorization", b""), self._keys)
        if MODEL_HEADER in headers and headers[MODEL_HEADER] != fingerprint.encode():
            raise Refusal("model_changed", f"the live model is {fingerprint}")

        route = self._router.find(scope["method"], path)
        if route is None:
            scope["path"] = self._settings.root_path + path
            await self._fastapi(scope, exchange.receive, exchange.relay)
            return
        context, settings = exchange.context, self._settings
        if not route.has_body:
            asked = scope["query_string"]
        elif (asked := exchange.connection.whole_body(self._small_body)) is None:
            asked = await read_body(exchange, int(headers.get(b"content-length", 0)), settings)
        exchange.asked = asked

        if len(asked) <= LIGHT_BYTES:
            query = route.parse(asked, settings)
            if query is None or query.microseconds(context.model) <= LIGHT_MICROSECONDS:
                pieces = list(route.answer(context, query, path))
                await exchange.reply(200, route.content_type, pieces)
                return
        # It waits as bytes, which are far smaller than a parsed query.
        pieces = await self._heavy.run(
            exchange.connection, lambda: route.answer(context, route.parse(asked, settings), path)
        )
        await exchange.reply(200, route.content_type, pieces)
