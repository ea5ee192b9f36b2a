"""The protocol's two calls, Describe and Invoke."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.metadata import version
from threading import Lock

import grpc
from huggingface_hub.errors import LocalEntryNotFoundError

from minilm import plugin_pb2 as wire
from minilm.decide import answer
from minilm.encoder import DEFAULT_MODEL, Encoder, TooLongError

_load_encoder = lru_cache(maxsize=4)(Encoder)
_loading = Lock()  # or else concurrent first calls would each load the weights


def handler() -> grpc.GenericRpcHandler:
    return grpc.method_handlers_generic_handler(
        "engine.plugin.v1.Plugin",
        {
            "Describe": grpc.unary_unary_rpc_method_handler(
                describe, wire.DescribeRequest.FromString, wire.Description.SerializeToString
            ),
            "Invoke": grpc.stream_stream_rpc_method_handler(
                invoke, wire.EngineMessage.FromString, wire.PluginMessage.SerializeToString
            ),
        },
    )


def describe(_request: wire.DescribeRequest, _context: grpc.ServicerContext) -> wire.Description:
    decide = wire.Action(name="decide", doc="Answers choices by similarity.", args_schema=b"{}", result_schema=b"{}")
    return wire.Description(name="minilm", version=version("engine-plugin-minilm"), actions=[decide])


def invoke(messages: Iterator[wire.EngineMessage], context: grpc.ServicerContext) -> Iterator[wire.PluginMessage]:
    first = next(messages, None)
    if first is not None:
        yield wire.PluginMessage(finish=run(first.start, context.is_active))


def run(call: wire.Call, is_wanted: Callable[[], bool]) -> wire.Result:
    """Carries out one call. It stops between questions once the answers are no longer wanted."""
    if call.action != "decide":
        return failure("error", "invalid", f"minilm has no action {call.action!r}")
    request = json.loads(call.args)
    model = request["model"] or DEFAULT_MODEL
    try:
        with _loading:
            encoder = _load_encoder(model)
        answers = [answer(encoder, request["state"], question) for question in request["questions"] if is_wanted()]
    except LocalEntryNotFoundError:
        return failure("error", "no_weights", f"the weights are missing; run: engine-plugin-minilm download {model}")
    except TooLongError as error:
        return failure("failed", "too_long", str(error))
    return wire.Result(value=json.dumps({"version": encoder.version, "answers": answers}).encode())


def failure(status: str, code: str, message: str) -> wire.Result:
    return wire.Result(failure=wire.Failure(status=status, code=code, message=message))
