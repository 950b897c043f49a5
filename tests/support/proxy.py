"""A TCP proxy on loopback whose connections a test can interrupt."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self.target_port, self.is_accepting, self.connections = target_port, True, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept_connections, daemon=True).start()

    def disconnect(self):
        self.is_accepting = False
        while self.connections:
            self._close_socket(self.connections.pop())

    def restore(self):
        self.is_accepting = True

    def close(self):
        self.disconnect()
        self._close_socket(self.listener)

    def _accept_connections(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                if not self.is_accepting:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self.target_port))
                self.connections += [client, server]
                for pair in ((client, server), (server, client)):
                    threading.Thread(target=self._forward_bytes, args=pair, daemon=True).start()

    def _forward_bytes(self, source, target):
        with suppress(OSError):
            while chunk := source.recv(65536):
                target.sendall(chunk)
        self._close_socket(target)

    @staticmethod
    def _close_socket(connection):
        with suppress(OSError), connection:
            connection.shutdown(socket.SHUT_RDWR)
