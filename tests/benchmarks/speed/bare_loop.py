"""The floor: the same requests and checks, with nothing read and nothing saved."""

import asyncio
import sys

import httpx


async def main(url, count):
    goals = (f"case {number}" for number in range(count))

    async def work(client):
        for goal in goals:
            reply = (await client.post(url, json={"input": goal})).json()["output"]
            assert goal in reply
            assert "error" not in reply

    async with httpx.AsyncClient() as client:
        await asyncio.gather(*(work(client) for _ in range(3)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
