"""What every call passes before it is served. Each refusal is counted."""

import hmac
from collections.abc import Callable, Iterator
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from sparring.transport.meter import Meter


def authorization(token: str) -> str:
    return f"Bearer {token}".rstrip()


class Gate(grpc.ServerInterceptor):
    """Serves unary calls as streams of one request. Such a handler runs before the request is read, so a
    stranger's is never read, and one that gRPC turns away does not go unnoticed."""

    def __init__(self, token: str, meter: Meter) -> None:
        self._expected, self._meter = authorization(token).encode(), meter
        self._refusal: Any = grpc.stream_unary_rpc_method_handler(self._refuse_stranger)

    def intercept_service(self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails) -> Any:
        if details.method.startswith("/grpc.health."):
            return continuation(details)
        given = str(dict(details.invocation_metadata).get("authorization", ""))
        if not hmac.compare_digest(given.encode(), self._expected):
            self._meter.refuse("token")
            return self._refusal
        if (handler := continuation(details)) is None:
            return None

        def serve(requests: Iterator[bytes], context: grpc.ServicerContext) -> Any:
            return handler.unary_unary(self._read(requests, handler.request_deserializer, context), context)

        return grpc.stream_unary_rpc_method_handler(serve, response_serializer=handler.response_serializer)

    def _read(self, requests: Iterator[bytes], parse: Callable[[bytes], Any], context: Any) -> Any:
        try:
            return parse(next(requests))
        except DecodeError:
            self._meter.refuse("malformed")
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the message is damaged")
        except StopIteration, grpc.RpcError:  # gRPC does not say which of the two it was.
            self._meter.refuse("oversized_or_cut")
            context.abort(grpc.StatusCode.ABORTED, "the message is too large, or did not arrive whole")

    def _refuse_stranger(self, _: object, context: grpc.ServicerContext) -> None:
        context.abort(grpc.StatusCode.UNAUTHENTICATED, "wrong or missing token")
