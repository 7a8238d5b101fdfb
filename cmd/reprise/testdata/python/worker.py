"""The tests' worker. Usage: worker.py QUEUE [workflow|activity]

The second argument names a kind of task in which to hang, so that a test can kill the worker there.
"""

import asyncio
import os
import sys
import threading
import uuid

from durable_workflow import Client, Worker, activity, workflow
from durable_workflow.errors import ActivityFailed, ChildWorkflowFailed, NonRetryableError
from durable_workflow.workflow import ActivityRetryPolicy

THREE_TRIES = ActivityRetryPolicy(max_attempts=3, backoff_seconds=[0])


def hang_if_asked(kind):
    if sys.argv[2:] == [kind]:
        print("hanging", flush=True)
        threading.Event().wait()


def stamped(sample):
    return {"number": sample["number"] - 1, "data": sample["data"] + b"\xff", "text": sample["text"] + "🐍"}


@activity.defn(name="stamp")
async def stamp(sample):
    return stamped(sample)


@activity.defn(name="attempt")
async def attempt(first_to_succeed):
    hang_if_asked("activity")
    number = activity.context().info.attempt_number
    await activity.context().heartbeat({"attempt": number})
    if number < first_to_succeed:
        raise ValueError(f"attempt {number} failed")
    return number


@activity.defn(name="refuse")
async def refuse(message):
    raise NonRetryableError(message)


second_has_run = asyncio.Event()


@activity.defn(name="first")
async def first():
    # It ends only if the two run at once.
    await second_has_run.wait()
    return "first"


@activity.defn(name="second")
async def second():
    second_has_run.set()
    return "second"


@activity.defn(name="spin")
async def spin():
    print("spinning", flush=True)
    try:
        while True:
            await activity.context().heartbeat()
            await asyncio.sleep(0.02)
    except BaseException as stop:
        print(type(stop).__name__, flush=True)
        raise


@workflow.defn(name="call")
class Call:
    def run(self, ctx, name, *arguments):
        try:
            return (yield ctx.schedule_activity(name, list(arguments), retry_policy=THREE_TRIES))
        except ActivityFailed as failure:
            return f"caught {failure.exception_type}: {failure}"


@workflow.defn(name="parallel")
class Parallel:
    def run(self, ctx):
        return (
            yield [
                ctx.schedule_activity("first", []),
                ctx.schedule_activity("second", []),
                ctx.start_child_workflow("call", ["attempt", 1]),
            ]
        )


@workflow.defn(name="sleeper")
class Sleeper:
    def run(self, ctx):
        yield ctx.sleep(1)
        return {"satisfied": (yield ctx.wait_condition(lambda: False, key="never", timeout=1))}


@workflow.defn(name="parent")
class Parent:
    def run(self, ctx, child, *arguments):
        try:
            return (yield ctx.start_child_workflow(child, list(arguments)))
        except ChildWorkflowFailed as failure:
            return f"caught: {failure}"


@workflow.defn(name="stamper")
class Stamper:
    def run(self, ctx, sample):
        return stamped(sample)


@workflow.defn(name="failer")
class Failer:
    def run(self, ctx, message):
        raise ValueError(message)


@workflow.defn(name="account")
class Account:
    def __init__(self):
        self.balance = 0
        self.closed = False

    @workflow.signal("deposit")
    def deposit(self, amount):
        self.balance += amount

    @workflow.signal("close")
    def close(self):
        self.closed = True

    @workflow.query("balance")
    def balance_in(self, unit):
        return f"{self.balance} {unit}"

    @workflow.update("withdraw")
    def withdraw(self, amount):
        self.balance -= amount
        return self.balance

    @withdraw.validator
    def check_withdrawal(self, amount):
        if amount > self.balance:
            raise ValueError(f"only {self.balance} left")

    def run(self, ctx, balance):
        self.balance += balance
        yield ctx.wait_condition(lambda: self.closed, key="closed")
        return self.balance


@workflow.defn(name="reader")
class Reader:
    """Reads two messages in each run, until one says "end"."""

    def run(self, ctx, seen):
        for _ in range(2):
            message = yield from ctx.message_stream("inbox").receive_one()
            if message.arguments == ["end"]:
                return seen
            seen = [*seen, [message.position, message.message_id, *message.arguments]]
        yield ctx.continue_as_new(seen)


@workflow.defn(name="recorder")
class Recorder:
    def run(self, ctx):
        drawn = yield ctx.side_effect(lambda: uuid.uuid4().hex)
        version = yield ctx.get_version("pricing", 1, 2)
        patched = yield ctx.patched("rounding")
        # The result comes from a replay, which must read all three from history.
        yield ctx.schedule_activity("attempt", [1])
        return [drawn, version, patched]


@workflow.defn(name="tagger")
class Tagger:
    def run(self, ctx, attributes):
        yield ctx.upsert_search_attributes(attributes)
        # The result comes from a replay, which must find the upsert in history.
        return (yield ctx.schedule_activity("attempt", [1]))


@workflow.defn(name="countdown")
class Countdown:
    def run(self, ctx, left, total):
        if left == 0:
            return total
        yield ctx.continue_as_new(left - 1, total + left)


@workflow.defn(name="two-steps")
class TwoSteps:
    def run(self, ctx):
        number = yield ctx.schedule_activity("attempt", [1])
        hang_if_asked("workflow")
        return [number, (yield ctx.schedule_activity("attempt", [1]))]


async def main():
    queue = sys.argv[1]
    async with Client(os.environ["REPRISE_SERVER"]) as client:
        await Worker(
            client,
            task_queue=queue,
            # A successor under the same ID frees the leases at once, so no test waits for one to end.
            worker_id=queue,
            workflows=list(workflow.registry().values()),
            activities=[stamp, attempt, refuse, first, second, spin],
        ).run()


if __name__ == "__main__":
    asyncio.run(main())
