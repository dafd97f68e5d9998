"""A TCP relay to a server on loopback, which can add a network's latency."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from longline.runner.control import start_thread


@contextmanager
def relay(listener, port, latency=0.0):
    """Pass a listening socket's connections on to a port. Each answer comes `latency` seconds later."""

    async def pump(reader, writer, delay):
        with suppress(OSError):
            while data := await reader.read(2**20):
                await asyncio.sleep(delay)
                writer.write(data)
                await writer.drain()
        writer.close()

    async def connect(reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(pump(reader, to_server, 0), pump(from_server, writer, latency))
        writer.close()

    async def serve():
        server = await asyncio.start_server(connect, sock=listener)
        await asyncio.to_thread(is_over.wait)
        server.close()

    is_over = threading.Event()
    serving = start_thread(lambda: asyncio.run(serve()))
    try:
        yield
    finally:
        is_over.set()
        serving.result()
