"""An agent that repeats its input after a delay, and keeps how long it was kept busy."""

import asyncio
import json
import re
import sys
import time


async def main(delay):
    spans = []

    async def serve(reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"content-length: *(\d+)", head, re.IGNORECASE)
                body = await reader.readexactly(int(length[1])) if length else b""
                if head.startswith(b"GET"):
                    window = max(end for _, end in spans) - min(start for start, _ in spans) if spans else 0
                    answer = {"calls": len(spans), "busy": sum(end - start for start, end in spans), "window": window}
                    spans.clear()
                else:
                    start = time.perf_counter()
                    if delay:
                        await asyncio.sleep(delay)
                    answer = {"output": f"echo: {json.loads(body)['input']}"}
                    spans.append((start, time.perf_counter()))
                data = json.dumps(answer).encode()
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n")
                writer.write(b"content-length: %d\r\n\r\n%s" % (len(data), data))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1])))
