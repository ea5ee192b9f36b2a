"""The executable: a plugin when the engine starts it, and a downloader when a person does."""

import argparse
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc

from minilm.encoder import DEFAULT_MODEL, model_folder
from minilm.service import handler

MAX_MESSAGE_BYTES = 64 << 20
MAX_OPEN_CALLS = 256  # each holds a thread, even before its start message comes


def main() -> None:
    if os.environ.get("ENGINE_PLUGIN") == "decision-engine":
        serve(os.environ["PLUGIN_UNIX_SOCKET_DIR"])
    parser = argparse.ArgumentParser(description="A plugin of the decision engine; see `engine plugins install`.")
    download = parser.add_subparsers(required=True).add_parser("download", help="fetch a model from Hugging Face")
    download.add_argument("model", nargs="?", default=DEFAULT_MODEL)
    print(model_folder(parser.parse_args().model, download=True))


def serve(socket_folder: str) -> NoReturn:
    """Serves until standard input closes, which means that the engine has ended."""
    socket = os.path.join(socket_folder, "plugin.sock")
    limits = [(f"grpc.max_{way}_message_length", MAX_MESSAGE_BYTES) for way in ("send", "receive")]
    server = grpc.server(ThreadPoolExecutor(MAX_OPEN_CALLS), handlers=[handler()], options=limits)
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|1|unix|{socket}|grpc", flush=True)
    sys.stdin.read()
    shutil.rmtree(socket_folder, ignore_errors=True)
    os._exit(0)  # sys.exit would wait for the calls under way
