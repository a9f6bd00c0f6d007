"""Leaves no child behind even if Rook is killed outright.

One small shell, in a session of its own, is told of each process group that Rook starts and reaps. However Rook
ends, the pipe to that shell closes, and it stops the groups that are left.
"""

import os
import threading
from contextlib import suppress

_SCRIPT = """
cd /
left=' '
while read -r change group; do
    case $change in
        +) left="$left$group " ;;
        -) case $left in *" $group "*) left="${left%% $group *} ${left#* $group }" ;; esac ;;
    esac
done
[ "$left" = ' ' ] && exit
for group in $left; do kill -s TERM -- "-$group"; done
sleep 1
for group in $left; do kill -s KILL -- "-$group"; done
"""


class _Lifeline:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pipe: int | None = None

    def prepare(self) -> None:
        """Called before a child starts, so that little time lies between its start and `hold`."""
        with self._lock, suppress(OSError, NotImplementedError):
            if self._pipe is None:
                self._pipe = _start()

    def hold(self, group: int) -> None:
        self._tell(f"+ {group}\n")

    def release(self, group: int) -> None:
        self._tell(f"- {group}\n")

    def _tell(self, line: str) -> None:
        with self._lock:
            if self._pipe is not None:
                try:
                    os.write(self._pipe, line.encode())
                except OSError:
                    os.close(self._pipe)
                    self._pipe = None


def _start() -> int:
    reader, writer = os.pipe()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    try:
        os.posix_spawn(
            "/bin/sh",
            ["rook-lifeline", "-c", _SCRIPT],
            {"PATH": os.defpath},
            file_actions=[(os.POSIX_SPAWN_DUP2, reader, 0), *quiet],
            setsid=True,
        )
    except BaseException:
        os.close(writer)
        raise
    finally:
        os.close(reader)
    return writer


LIFELINE = _Lifeline()
