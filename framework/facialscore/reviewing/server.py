"""The server, on a thread of its own."""

import atexit
import secrets
import socket
import threading
import time
import webbrowser
from typing import Self

import uvicorn

from ..errors import FacialScoreError
from .desk import Desk
from .guard import HEADERS, HOST, Guard
from .routes import application


class Review:
    """A running review page. Open `url`, and `stop` it when done, or use it in a `with` block."""

    def __init__(self, desk: Desk, port: int) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise FacialScoreError(
                f"Port {port} cannot be used. Choose another, or leave --port out."
            ) from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self._address = f"http://{HOST}:{port}"
        self.url = f"{self._address}/{token}/"
        self._desk, self._guard = desk, Guard(application(desk, token), token, port)
        settings = uvicorn.Config(
            self._guard,
            headers=list(HEADERS.items()),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(settings)
        self._serving = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._keeping = threading.Thread(target=self._keep, daemon=True)
        self._serving.start()
        self._keeping.start()
        atexit.register(self.stop)

    def open(self) -> None:
        """Show the page in the default browser."""
        link = f"{self._address}/{self._guard.ticket}"
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    def wait(self) -> None:
        while self._keeping.is_alive():
            time.sleep(0.2)

    def stop(self) -> None:
        """Stop serving, and bring the score files up to date."""
        atexit.unregister(self.stop)
        self._server.should_exit = True
        self._keeping.join()

    def _keep(self) -> None:
        while self._serving.is_alive():
            self._serving.join(0.5)
            self._desk.fold()
        self._desk.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Review at {self.url} >" if self._keeping.is_alive() else "<Review, stopped>"
