import threading
from contextlib import contextmanager

from longline.web.server import Server


@contextmanager
def serving(engine, host=None):
    server = Server(engine, host, port=0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()
