"""The steps that every request goes through, in order.

They are: the key, the route, the body, the query, the model, the pin, the answer and the record.
A light request takes them all in `answer_at_once`, and any other as an ASGI request.
"""

import time
from collections.abc import Iterable

from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from gramvec import NoVector

from .. import limits, logs
from ..api.queries import Query
from ..errors import Refusal, as_refusal
from ..live_model import LiveModel
from ..metrics import OTHER
from ..model_names import served_name
from ..settings import Settings
from .admission import LIGHT_BYTES, LIGHT_MICROSECONDS, Buffers, HeavyQueue
from .exchange import Exchange
from .keys import OPEN_PATHS, authorise
from .messages import JSON, MODEL_HEADER, Reply, Request
from .routing import Route, Router


class Gateway:
    def __init__(self, router: Router, models: dict[str, LiveModel], settings: Settings) -> None:
        self._router, self._models, self._settings = router, models, settings
        self._default = next(iter(models.values()))
        self._keys = [key.encode() for key in settings.keys]
        self._buffers = Buffers(settings)
        self._heavy = HeavyQueue(settings, self._buffers)
        self._app: ASGIApp = self._serve
        if settings.origins:
            exposed = ["X-Gramvec-Model", "Retry-After"]
            self._app = CORSMiddleware(
                self._serve, settings.origins, ["GET", "POST"], ["*"], expose_headers=exposed
            )

    def begin(
        self, method: str, path: str, query_string: bytes, headers: dict[bytes, bytes]
    ) -> Request:
        # Some proxies take the root path off, and some leave it on.
        root = self._settings.root_path
        if root and path.startswith(root + "/") and not self._router.label(path):
            path = path.removeprefix(root)
        return Request(method, path, query_string, headers, self._default.context)

    def answer_at_once(self, request: Request) -> Reply | None:
        """For a request whose body is all here. None if it is heavy."""
        try:
            return self._answer_if_light(self._admit(request), request)
        except Exception as error:
            return self._refuse(request, error)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The scope has a request and its reply already if that was too large to write at once."""
        request = scope.pop("request", None) or self.begin(
            scope["method"], scope["path"], scope["query_string"], dict(scope["headers"])
        )
        exchange = Exchange(request, scope["connection"], self._buffers, receive, send)
        try:
            await exchange.reply(scope.pop("reply", None) or await self._answer(exchange))
        except ConnectionAbortedError:
            pass
        except Exception as error:
            refusal = self._refuse(request, error)
            error.__traceback__ = None  # or it would keep this frame until a collection
            if not exchange.status:
                await exchange.reply(refusal)
        finally:
            self._buffers.release(exchange.connection)
        self.record(request, exchange.status)

    async def _answer(self, exchange: Exchange) -> Reply:
        request = exchange.request
        route = self._admit(request)
        if route.has_body:
            request.body = await exchange.read_body()
        if reply := self._answer_if_light(route, request):
            return reply

        def work() -> Iterable[bytes]:
            query = self._read_query(route, request)  # it has waited as bytes, which are smaller
            return route.answer(request.context, query, request.path)

        return Reply(200, route.content_type, await self._heavy.run(exchange.connection, work))

    def _admit(self, request: Request) -> Route:
        if self._keys and request.path not in OPEN_PATHS:
            authorise(request.headers.get(b"authorization", b""), self._keys)
        return self._router.find(request.method, request.path)

    def _answer_if_light(self, route: Route, request: Request) -> Reply | None:
        if len(request.body) + len(request.query_string) > LIGHT_BYTES:
            return None
        query = self._read_query(route, request)
        if query is not None and query.microseconds(request.context.model) > LIGHT_MICROSECONDS:
            return None
        pieces = list(route.answer(request.context, query, request.path))
        return Reply(200, route.content_type, pieces)

    def _read_query(self, route: Route, request: Request) -> Query | None:
        """Parse and check it, and give the request the model that it names."""
        query = route.parse(request.body, request.query_string, self._settings)
        pin = request.headers.get(MODEL_HEADER)
        if query is None:  # the route is about no model in particular
            for live in self._models.values():
                if live.context.fingerprint == pin:
                    request.context = live.context
        elif query.model is not None:
            name = served_name(query.model, request.context.names, query.takes_any_name)
            request.context = self._models[name].context
        if pin is not None and pin != request.context.fingerprint:
            raise Refusal("model_changed", f"the live model is {request.context.model.fingerprint}")
        if query is not None:
            limits.check(query, self._settings)
        return query

    @staticmethod
    def _refuse(request: Request, error: Exception) -> Reply:
        if isinstance(error, NoVector):
            request.context.metrics.no_vector()
        refusal = as_refusal(error)
        return Reply(refusal.status, JSON, [refusal.body], refusal.headers)

    def record(self, request: Request, status: int) -> None:
        label, settings = self._router.label(request.path) or OTHER, self._settings
        seconds = time.perf_counter() - request.started
        request.context.metrics.request(label, status, seconds)
        if settings.access_log or settings.log_words:
            asked = request.asked if settings.log_words else None
            logs.request(request.method, label, status, seconds, asked)
