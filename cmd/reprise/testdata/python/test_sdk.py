"""Durable Workflow's Python SDK, as published, against the server at REPRISE_SERVER, which has ./guest deployed."""

import asyncio
import os
import subprocess
import sys
import unittest
from datetime import datetime, timedelta

from durable_workflow import Client, ScheduleAction, ScheduleSpec, errors, history_bundle_verify, serializer

# It only turns a hang into a failure. No test depends on its value.
PATIENCE = 120

STARTED = ["StartAccepted", "WorkflowStarted"]
ACTIVITY = ["ActivityScheduled", "ActivityStarted", "ActivityCompleted"]
# A sandboxed run does not record the start of an attempt.
SANDBOX_ACTIVITY = ["ActivityScheduled", "ActivityCompleted"]
RETRY = ["ActivityStarted", "ActivityRetryScheduled"]
CHILD = ["ChildWorkflowScheduled", "ChildRunStarted"]
WAIT = ["ConditionWaitOpened", "SignalReceived", "ConditionWaitSatisfied"]

# Not valid UTF-8; and a NUL, a line separator, a combining accent and a character beyond 16 bits.
DATA = b"\x00\x80\xc3"
TEXT = "\x00\u2028e\u0301 é 日本 𝄞 <&>"


def start_worker(add_cleanup, *arguments):
    worker = subprocess.Popen([sys.executable, "worker.py", *arguments], stdout=subprocess.PIPE, text=True)
    add_cleanup(worker.stdout.close)
    add_cleanup(worker.wait)
    add_cleanup(worker.kill)
    return worker


async def next_line(worker):
    try:
        return (await asyncio.wait_for(asyncio.to_thread(worker.stdout.readline), PATIENCE)).strip()
    except TimeoutError:
        worker.kill()  # frees the reading thread
        raise


async def until(holds):
    async def poll():
        while not await holds():
            await asyncio.sleep(0.02)

    await asyncio.wait_for(poll(), PATIENCE)


async def result(handle):
    return await handle.result(poll_interval=0.02, timeout=PATIENCE)


class History:
    def __init__(self, page):
        self.events = page["events"]
        self.types = [event["event_type"] for event in self.events]

    def of(self, event_type):
        return [event for event in self.events if event["event_type"] == event_type]

    def fields(self, event_type, name):
        return [event["payload"][name] for event in self.of(event_type)]

    def values(self, event_type, name):
        return [serializer.decode_envelope(envelope) for envelope in self.fields(event_type, name)]

    def time(self, event_type):
        return datetime.fromisoformat(self.of(event_type)[0]["timestamp"])


class SDKTest(unittest.IsolatedAsyncioTestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.worker = start_worker(cls.addClassCleanup, "python")

    async def asyncSetUp(self):
        # unittest turns on asyncio's debug mode, which warns of every slow step.
        asyncio.get_running_loop().set_debug(False)
        self.client = await self.enterAsyncContext(Client(os.environ["REPRISE_SERVER"]))
        self.name = self.id().rpartition(".")[2]
        await self.registered("python")

    async def registered(self, queue):
        """A run gets its contract only from a worker that registered before its start."""

        async def listed():
            return (await self.client.list_workers(task_queue=queue)).workers

        await until(listed)

    async def start(self, workflow_type, *arguments, queue="python", suffix=""):
        return await self.client.start_workflow(
            workflow_type=workflow_type, workflow_id=self.name + suffix, task_queue=queue, input=list(arguments)
        )

    async def waiting(self, handle, waits=1):
        """Returns once the run has opened that many waits, which fixes the order of what follows."""

        async def opened():
            return History(await handle.get_history()).types.count("ConditionWaitOpened") >= waits

        await until(opened)
        return handle

    async def assert_history(self, handle, *types):
        history = History(await handle.get_history())
        self.assertEqual(history.types, list(types))
        self.assertEqual([event["sequence"] for event in history.events], list(range(1, len(types) + 1)))
        return history

    async def runs(self, handle):
        runs = (await handle.list_runs()).runs
        return [self.client.get_workflow_handle(handle.workflow_id, run_id=run.run_id) for run in runs]

    def child(self, history):
        [workflow_id] = history.fields("ChildRunStarted", "child_workflow_instance_id")
        [run_id] = history.fields("ChildRunStarted", "child_workflow_run_id")
        return self.client.get_workflow_handle(workflow_id, run_id=run_id)

    async def test_activity_is_retried_until_it_succeeds(self):
        run = await self.start("call", "attempt", 3)
        self.assertEqual(await result(run), 3)
        history = await self.assert_history(
            run, *STARTED, "ActivityScheduled", *RETRY, *RETRY, *ACTIVITY[1:], "WorkflowCompleted"
        )
        self.assertEqual(history.values("ActivityCompleted", "result"), [3])

    async def found(self, query):
        runs = (await self.client.list_workflows(query=query)).executions
        return [(run.workflow_id, run.search_attributes) for run in runs]

    async def test_runs_are_listed_by_search_attributes(self):
        gold, tin = {"Tier": "gold", "Total": 120}, {"Tier": "tin", "Total": 5}
        for attributes in gold, tin:
            run = await self.client.start_workflow(
                workflow_type="countdown",
                workflow_id=attributes["Tier"],
                task_queue="python",
                input=[0, 7],
                search_attributes=attributes,
            )
            self.assertEqual(await result(run), 7)
        self.assertEqual(await self.found('Tier = "gold"'), [("gold", gold)])
        self.assertEqual(await self.found("Total < 100"), [("tin", tin)])
        self.assertEqual(await self.found("Total >= 5"), [("tin", tin), ("gold", gold)])
        self.assertEqual(await self.found('Tier = "gold" AND Total < 100'), [])

    async def test_runs_are_listed_by_attributes_that_they_upsert(self):
        run = await self.client.start_workflow(
            workflow_type="tagger",
            workflow_id=self.name,
            task_queue="python",
            input=[{"Stage": "shipped é", "Parcels": 2}],
            search_attributes={"Stage": "new", "Region": "north"},
        )
        self.assertEqual(await result(run), 1)
        await self.assert_history(run, *STARTED, "SearchAttributesUpserted", *ACTIVITY, "WorkflowCompleted")
        listed = [(self.name, {"Stage": "shipped é", "Parcels": 2, "Region": "north"})]
        for query in 'Stage = "shipped é"', "Parcels = 2", 'Region = "north"':
            self.assertEqual(await self.found(query), listed, query)
        self.assertEqual(await self.found('Stage = "new"'), [])

    async def schedules(self, **filters):
        return [schedule.schedule_id for schedule in (await self.client.list_schedules(**filters)).schedules]

    async def test_schedule_is_created_listed_paused_and_triggered(self):
        # Half a year away, so that only the trigger fires it.
        month = (datetime.now().month + 5) % 12 + 1
        spec = ScheduleSpec(cron_expressions=[f"30 9 1 {month} *"], timezone="Asia/Tokyo")
        sample = {"number": 2**63 - 1, "data": DATA, "text": TEXT}
        action = ScheduleAction(workflow_type="stamper", task_queue="python", input=[sample])
        yearly = await self.client.create_schedule(
            schedule_id="yearly", spec=spec, action=action, search_attributes={"Origin": "yearly"}
        )
        await self.client.create_schedule(schedule_id="other", spec=spec, action=action)
        with self.assertRaises(errors.ScheduleAlreadyExists):
            await self.client.create_schedule(schedule_id="yearly", spec=spec, action=action)

        created = await yearly.describe()
        self.assertEqual((created.status, created.spec, created.fires_count), ("active", spec.to_dict(), 0))
        self.assertEqual(datetime.fromisoformat(created.next_fire_at).utctimetuple()[1:5], (month, 1, 0, 30))
        page = await self.client.list_schedules(page_size=1)
        self.assertEqual([schedule.schedule_id for schedule in page.schedules], ["other"])
        rest = await self.client.list_schedules(page_size=1, next_page_token=page.next_page_token)
        self.assertEqual((rest.schedules, rest.next_page_token), ([created], None))

        await yearly.pause(note="stocktaking")
        paused = await yearly.describe()
        self.assertEqual((paused.status, paused.note, paused.next_fire_at), ("paused", "stocktaking", None))
        self.assertEqual(await self.schedules(status="paused"), ["yearly"])
        self.assertEqual(await self.schedules(status="active"), ["other"])
        await yearly.resume()
        self.assertEqual((await yearly.describe()).next_fire_at, created.next_fire_at)

        fired = await yearly.trigger()
        self.assertEqual(fired.outcome, "triggered")
        run = self.client.get_workflow_handle(fired.workflow_id, run_id=fired.run_id)
        self.assertEqual(await result(run), {"number": 2**63 - 2, "data": DATA + b"\xff", "text": TEXT + "🐍"})
        self.assertEqual(await self.found('Origin = "yearly"'), [(fired.workflow_id, {"Origin": "yearly"})])
        after = await yearly.describe()
        self.assertEqual((after.fires_count, after.latest_workflow_instance_id), (1, fired.workflow_id))

        await yearly.delete()
        self.assertEqual(await self.schedules(), ["other"])
        with self.assertRaises(errors.ScheduleNotFound):
            await yearly.trigger()

    async def test_export_passes_the_sdks_own_verifier(self):
        memo = {TEXT: [0.1, 1e-7, 2.5e-10, 1.0, 2**63 - 1, "\x7f/"], "none": {}}
        run = await self.client.start_workflow(
            workflow_type="call", workflow_id=self.name, task_queue="python", input=["attempt", 1], memo=memo
        )
        await result(run)
        bundle = await self.client.export_history(run.workflow_id, run.run_id)
        self.assertEqual(history_bundle_verify.verify_bundle(bundle)["findings"], [])
        self.assertEqual([event["type"] for event in bundle["history_events"]], History(await run.get_history()).types)
        bundle["workflow"]["memo"]["none"] = 1
        self.assertEqual(history_bundle_verify.verify_bundle(bundle)["status"], "failed")

    async def test_last_failure_of_an_activity_reaches_the_workflow(self):
        run = await self.start("call", "attempt", 4)
        self.assertEqual(await result(run), "caught ValueError: attempt 3 failed")
        await self.assert_history(
            run, *STARTED, "ActivityScheduled", *RETRY, *RETRY, "ActivityStarted", "ActivityFailed", "WorkflowCompleted"
        )

    async def test_non_retryable_failure_ends_the_retries(self):
        run = await self.start("call", "refuse", "no")
        self.assertEqual(await result(run), "caught NonRetryableError: no")
        await self.assert_history(run, *STARTED, *ACTIVITY[:2], "ActivityFailed", "WorkflowCompleted")

    async def test_parallel_steps_run_at_once_and_keep_their_order(self):
        run = await self.start("parallel")
        self.assertEqual(await result(run), ["first", "second", 1])
        history = History(await run.get_history())
        self.assertEqual(history.types[:5], [*STARTED, "ActivityScheduled", "ActivityScheduled", CHILD[0]])
        self.assertCountEqual(
            history.types, [*STARTED, *ACTIVITY, *ACTIVITY, *CHILD, "ChildRunCompleted", "WorkflowCompleted"]
        )
        steps, results = history.fields("ActivityCompleted", "sequence"), history.values("ActivityCompleted", "result")
        self.assertEqual(dict(zip(steps, results, strict=True)), {1: "first", 2: "second"})
        self.assertEqual(history.fields("ActivityCompleted", "parallel_group_size"), [3, 3])

    async def test_timer_fires_and_a_wait_times_out(self):
        run = await self.start("sleeper")
        self.assertEqual(await result(run), {"satisfied": False})
        timer = ["TimerScheduled", "TimerFired"]
        history = await self.assert_history(
            run, *STARTED, *timer, "ConditionWaitOpened", *timer, "ConditionWaitTimedOut", "WorkflowCompleted"
        )
        self.assertGreaterEqual(history.time("TimerFired") - history.time("TimerScheduled"), timedelta(seconds=1))

    async def test_child_returns_its_result(self):
        run = await self.start("parent", "call", "attempt", 1)
        self.assertEqual(await result(run), 1)
        history = await self.assert_history(run, *STARTED, *CHILD, "ChildRunCompleted", "WorkflowCompleted")
        await self.assert_history(self.child(history), *STARTED, *ACTIVITY, "WorkflowCompleted")

    async def test_failure_of_a_child_reaches_its_parent(self):
        for child in "failer", "go-failer":
            with self.subTest(child):
                run = await self.start("parent", child, "sold out", suffix=child)
                self.assertEqual(await result(run), "caught: sold out")
                history = await self.assert_history(run, *STARTED, *CHILD, "ChildRunFailed", "WorkflowCompleted")
                with self.assertRaisesRegex(errors.WorkflowFailed, "sold out"):
                    await result(self.child(history))

    async def test_signals_arrive_in_order_and_a_repeat_counts_once(self):
        run = await self.waiting(await self.start("account", 1))
        for _ in range(2):
            await run.signal("deposit", [20], request_id="once")
        with self.assertRaisesRegex(errors.SignalFailed, "steal"):
            await run.signal("steal")
        await self.waiting(run, 2)
        await run.signal("close")
        self.assertEqual(await result(run), 21)
        history = await self.assert_history(run, *STARTED, *WAIT, *WAIT, "WorkflowCompleted")
        self.assertEqual(history.fields("SignalReceived", "signal_name"), ["deposit", "close"])
        self.assertEqual(history.values("SignalReceived", "arguments"), [[20], []])

    async def test_queries_see_earlier_signals_and_record_nothing(self):
        run = await self.waiting(await self.start("account", 1))
        self.assertEqual((await run.query("balance", ["€"]))["result"], "1 €")
        await run.signal("deposit", [2])
        self.assertEqual((await run.query("balance", ["€"]))["result"], "3 €")
        with self.assertRaisesRegex(errors.QueryFailed, "owner"):
            await run.query("owner")
        await self.waiting(run, 2)
        await run.signal("close")
        self.assertEqual(await result(run), 3)
        self.assertEqual((await run.query("balance", ["¥"]))["result"], "3 ¥")
        await self.assert_history(run, *STARTED, *WAIT, *WAIT, "WorkflowCompleted")

    async def test_accepted_update_is_applied_once(self):
        run = await self.waiting(await self.start("account", 10))
        for _ in range(2):
            reply = await run.update("withdraw", [7], wait_for="completed", request_id="once")
            self.assertEqual((reply["update_status"], reply["result"]), ("completed", 3))
        await run.signal("close")
        self.assertEqual(await result(run), 3)
        history = History(await run.get_history())
        updates = [event_type for event_type in history.types if event_type.startswith("Update")]
        self.assertEqual(updates, ["UpdateAccepted", "UpdateApplied", "UpdateCompleted"])
        self.assertEqual(history.fields("UpdateCompleted", "update_id"), [reply["update_id"]])
        self.assertEqual(history.values("UpdateCompleted", "result"), [3])

    async def test_rejected_update_changes_nothing(self):
        run = await self.waiting(await self.start("account", 10))
        for _ in range(2):
            with self.assertRaisesRegex(errors.UpdateRejected, "only 10 left"):
                await run.update("withdraw", [11], wait_for="completed", request_id="once")
        await run.signal("close")
        self.assertEqual(await result(run), 10)
        await self.assert_history(run, *STARTED, WAIT[0], "UpdateRejected", *WAIT[1:], "WorkflowCompleted")

    async def test_messages_are_read_once_and_in_order_across_runs(self):
        run = await self.waiting(await self.start("reader", []))
        for message_id, value in ("a", DATA), ("a", DATA), ("b", 2**63 - 1), ("c", TEXT), ("z", "end"):
            await run.append_message("inbox", message_id, [value])
        current = self.client.get_workflow_handle(run.workflow_id)
        self.assertEqual(await result(current), [[1, "a", DATA], [2, "b", 2**63 - 1], [3, "c", TEXT]])
        before, after = [History(await each.get_history()) for each in await self.runs(run)]
        self.assertEqual((before.types[-1], after.types[-1]), ("WorkflowContinuedAsNew", "WorkflowCompleted"))
        self.assertEqual(before.fields("MessageCursorAdvanced", "new_position")[-1], 2)
        self.assertEqual(after.fields("MessageCursorAdvanced", "new_position")[-1], 4)

    async def test_message_that_precedes_the_first_wait_replays(self):
        run = await self.start("reader", [], queue=self.name)
        for message_id in "abc":
            await run.append_message("inbox", message_id, [message_id.upper()])
        start_worker(self.addCleanup, self.name)

        async def continued():
            return len(await self.runs(run)) == 2

        await until(continued)
        # It has read the message that was handed on to it, and waits for another.
        second = await self.waiting((await self.runs(run))[1])
        await run.append_message("inbox", "z", ["end"])
        self.assertEqual(await result(second), [[1, "a", "A"], [2, "b", "B"], [3, "c", "C"]])
        history = History(await second.get_history())
        self.assertEqual(history.fields("ConditionWaitOpened", "condition_key"), ["message-stream:inbox:3"])
        self.assertEqual(history.fields("MessageCursorAdvanced", "new_position"), [3, 4])

    async def test_side_effects_and_version_markers_replay(self):
        run = await self.start("recorder")
        drawn, version, patched = await result(run)
        self.assertEqual((version, patched), (2, True))
        markers = ["SideEffectRecorded", "VersionMarkerRecorded", "VersionMarkerRecorded"]
        history = await self.assert_history(run, *STARTED, *markers, *ACTIVITY, "WorkflowCompleted")
        self.assertEqual(history.values("SideEffectRecorded", "result"), [drawn])
        self.assertEqual(history.fields("VersionMarkerRecorded", "change_id"), ["pricing", "rounding"])

    async def test_continue_as_new_chains_runs(self):
        run = await self.start("countdown", 2, 0)
        self.assertEqual(await result(self.client.get_workflow_handle(run.workflow_id)), 3)
        first, second, third = await self.runs(run)
        history = await self.assert_history(first, *STARTED, "WorkflowContinuedAsNew")
        self.assertEqual(history.fields("WorkflowContinuedAsNew", "continued_to_run_id"), [second.run_id])
        await self.assert_history(second, "WorkflowStarted", "WorkflowContinuedAsNew")
        await self.assert_history(third, "WorkflowStarted", "WorkflowCompleted")

    async def test_cancellation_closes_the_run_and_stops_its_activity(self):
        run = await self.start("call", "spin")
        self.assertEqual(await next_line(self.worker), "spinning")
        await run.cancel(reason="changed my mind")
        with self.assertRaisesRegex(errors.WorkflowCancelled, "changed my mind"):
            await result(run)
        self.assertEqual(await next_line(self.worker), "ActivityCancelled")
        await self.assert_history(run, *STARTED, "ActivityScheduled", "CancelRequested", "WorkflowCancelled")

    async def run_across_a_kill(self, task_kind):
        doomed = start_worker(self.addCleanup, self.name, task_kind)
        await self.registered(self.name)
        run = await self.start("two-steps", queue=self.name)
        self.assertEqual(await next_line(doomed), "hanging")
        doomed.kill()
        doomed.wait()
        start_worker(self.addCleanup, self.name)
        return run

    async def test_worker_killed_in_an_activity(self):
        run = await self.run_across_a_kill("activity")
        # The activity has no retry policy, and still gets a second attempt.
        self.assertEqual(await result(run), [2, 1])
        await self.assert_history(run, *STARTED, *ACTIVITY, *ACTIVITY, "WorkflowCompleted")

    async def test_worker_killed_in_a_workflow_task(self):
        run = await self.run_across_a_kill("workflow")
        self.assertEqual(await result(run), [1, 1])
        await self.assert_history(run, *STARTED, *ACTIVITY, *ACTIVITY, "WorkflowCompleted")

    async def test_sandbox_calls_a_python_activity_and_child(self):
        for number in 2**63 - 1, -(2**63) + 3:
            with self.subTest(number):
                run = await self.start("go-caller", {"number": number, "data": DATA, "text": TEXT}, suffix=str(number))
                once = {"number": number - 2, "data": DATA + b"\xfe\xff", "text": TEXT + "🐹🐍"}
                twice = {"number": number - 3, "data": DATA + b"\xfe\xff\xff", "text": TEXT + "🐹🐍🐍"}
                self.assertEqual(await result(run), twice)
                history = await self.assert_history(
                    run, *STARTED, *SANDBOX_ACTIVITY, *CHILD, "ChildRunCompleted", "WorkflowCompleted"
                )
                self.assertEqual(history.values("ActivityCompleted", "result"), [once])
                self.assertEqual(await result(self.child(history)), twice)

    async def test_python_calls_a_sandboxed_child(self):
        for number in 2**63 - 1, -(2**63) + 1:
            with self.subTest(number):
                sample = {"number": number, "data": DATA, "text": TEXT}
                run = await self.start("parent", "go-stamper", sample, suffix=str(number))
                stamped = {"number": number - 1, "data": DATA + b"\xfe", "text": TEXT + "🐹"}
                self.assertEqual(await result(run), stamped)
                history = await self.assert_history(run, *STARTED, *CHILD, "ChildRunCompleted", "WorkflowCompleted")
                self.assertEqual(history.values("ChildRunCompleted", "result"), [stamped])

    async def test_failure_of_a_python_activity_reaches_the_sandbox(self):
        run = await self.start("go-catcher", "no 🐍")
        self.assertEqual(await result(run), "NonRetryableError: no 🐍")
        await self.assert_history(run, *STARTED, "ActivityScheduled", "ActivityFailed", "WorkflowCompleted")
