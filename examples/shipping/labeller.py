"""The Python worker of the shipping example."""

import asyncio
import contextlib
import os
import zlib
from typing import TypedDict

from durable_workflow import Client, Worker, activity


class Parcel(TypedDict):
    id: str
    address: str
    grams: int


class Label(TypedDict):
    tracking: str
    printable: bytes


@activity.defn(name="label")
async def label(parcel: Parcel) -> Label:
    tracking = f"PY{zlib.crc32(parcel['id'].encode()):010d}"
    text = f"{parcel['address']}\n{parcel['grams']} g\n{tracking}\n"
    # ESC @ resets a label printer.
    return {"tracking": tracking, "printable": b"\x1b@" + text.encode()}


async def main() -> None:
    server = os.environ.get("REPRISE_SERVER", "http://127.0.0.1:7420")
    async with Client(server, token=os.environ.get("REPRISE_TOKEN")) as client:
        worker = Worker(client, task_queue="labels", activities=[label])
        try:
            await worker.run()
        finally:
            await worker.stop()


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
