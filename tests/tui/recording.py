"""Records docs/recording.svg, a live run in the real app: `python -m tests.tui.recording`.

The agent is a scripted one that streams over HTTP. It sends one more piece of each reply for every frame.
"""

import asyncio
import os
import re
import tempfile
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

from tests.support.servers import serving
from tests.tui.library import SCENARIOS, add_rules, make_library
from tests.tui.streaming import Streamer, streaming_profile
from tests.tui.user import opened

RECORDING = Path(__file__).resolve().parents[2] / "docs/recording.svg"
FRAME_SECONDS = 0.35
_SCREEN = '<g transform="translate(9, 41)"'


async def frames_of_a_run(streamer):
    """Each picture, with how many seconds it stays."""
    frames, now, sent = [], [0.0], Counter()

    async def show(seconds):
        await asyncio.sleep(0.3)  # The app gathers a run's events before it draws them.
        await user.settle()
        frames.append((user.picture("rook"), seconds))

    async with opened((120, 30), yes=True, clock=lambda: now[0]) as user:
        await show(1.5)
        await user.press("r")
        await user.until(lambda: len(streamer.asked) == 3)
        while not user.state.past.shown:
            assert len(frames) < 200, user.screen
            for name in list(streamer.asked):
                sent[name] += 1
                streamer.allow(name, sent[name])
            now[0] += FRAME_SECONDS
            await show(FRAME_SECONDS)
        await user.waits_for_the_end()
        await user.sees(f"{len(SCENARIOS)} scenarios")
        await show(4)
        await user.press("n")
        await show(4)
        await user.press("]", "]")
        await show(4)
    return frames


def animated(frames):
    """One SVG, in which each piece of the screen is written once and shown during the frames that have it."""
    shown_in, styles = defaultdict(list), {}
    for number, (svg, _) in enumerate(frames):
        own = dict(re.findall(r"\.(terminal-r\d+) \{ (.*?) \}", svg))
        screen = re.sub(r' clip-path="[^"]*"', "", svg.partition(_SCREEN)[2])
        for piece in dict.fromkeys(re.findall(r"<rect [^>]*/>|<text .*?</text>", screen)):
            if name := re.search(r'class="(terminal-r\d+)"', piece):
                piece = piece.replace(name[1], styles.setdefault(own[name[1]], f"s{len(styles)}"), 1)
            shown_in[piece].append(number)
    groups = defaultdict(list)
    for piece, numbers in shown_in.items():
        groups[piece.startswith("<text"), tuple(numbers)].append(piece)
    starts = [0, *accumulate(seconds for _, seconds in frames)]
    body = "\n".join(_group(pieces, numbers, starts) for (_, numbers), pieces in sorted(groups.items()))
    head = re.sub(r"(?s)<defs>.*</defs>|\.terminal-r\d+ \{.*?\}\n", "", frames[0][0].partition(_SCREEN)[0])
    css = "".join(f".{name} {{ {style} }}\n" for style, name in styles.items())
    return f'{head.replace("</style>", css + "</style>")}{_SCREEN} class="terminal-matrix">\n{body}\n</g>\n</svg>\n'


def _group(pieces, numbers, starts):
    """A viewer that does not animate shows the first failure's story."""
    count, total = len(starts) - 1, starts[-1]
    states = ["visible" if number in numbers else "hidden" for number in range(count)]
    turns = [number for number in range(count) if number == 0 or states[number] != states[number - 1]]
    times, values = ";".join(f"{starts[at] / total:.4f}" for at in turns), ";".join(states[at] for at in turns)
    timing = f'calcMode="discrete" dur="{total:.2f}s" repeatCount="indefinite" keyTimes="{times}" values="{values}"'
    animation = f'<animate attributeName="visibility" {timing}/>' if turns[1:] else ""
    return f'<g visibility="{states[-3]}">{animation}{"".join(pieces)}</g>'


if __name__ == "__main__":
    agent = Streamer()
    with tempfile.TemporaryDirectory() as scratch, serving(agent.respond) as server:
        os.environ["ROOK_HOME"] = f"{scratch}/home"
        os.environ.pop("NO_COLOR", None)
        os.chdir(scratch)
        store = make_library(Path(scratch), server.url)
        store.profiles.save(streaming_profile(server.url))
        add_rules(store)
        try:
            RECORDING.write_text(animated(asyncio.run(frames_of_a_run(agent))), encoding="utf-8")
        finally:
            agent.release()
