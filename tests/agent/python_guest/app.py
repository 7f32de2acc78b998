import socket
from pathlib import Path

from componentize_py_types import Err
from wit_world.exports import shapes


class WitWorld:
    def greet(self, name):
        return f"Hello, {name}!"

    def contents(self, path):
        return Path(path).read_text()

    def dial(self, port):
        try:
            socket.socket().connect(("127.0.0.1", port))
        except OSError as error:
            return type(error).__name__
        return "connected"


class Shapes:
    def describe(self, shape):
        if isinstance(shape, shapes.Shape_Nothing):
            raise Err("no points")
        return shape.value[-1] if isinstance(shape, shapes.Shape_Path) else shape.value, 0.1
