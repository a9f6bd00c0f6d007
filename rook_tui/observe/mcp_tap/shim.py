"""What an agent starts in place of a stdio MCP server: a pipe to Rook, which holds the real one.

It runs as `python -I -S shim.py SOCKET`, once for each server and turn, so it imports only built-in modules.
"""

import _socket
import _thread
import posix
import sys


def copy(source: int, sink: int) -> None:
    try:
        while data := posix.read(source, 65536):
            while data:
                data = data[posix.write(sink, data) :]
    except OSError:
        return


def main() -> None:
    link = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        link.connect(sys.argv[1])
    except OSError:
        sys.exit("This MCP configuration belongs to an attempt of Rook's that has ended.")

    def send() -> None:
        copy(0, link.fileno())
        link.shutdown(_socket.SHUT_WR)

    _thread.start_new_thread(send, ())
    copy(link.fileno(), 1)
    posix._exit(0)


if __name__ == "__main__":
    main()
