import { continueAsNew, Failure, inbox, onQuery, onUpdate, outbox, sideEffect, signals, workflow } from "reprise";
import type { Continuation, Message, Outbox } from "reprise";
import { outside } from "./activities.js";

interface Order {
  op: string;
  stream: string;
  target: string;
  value: unknown;
}

const payloads = (messages: Message<unknown>[]) => messages.map((message) => message.payload);

function probe(stream: string): unknown[] {
  const writes = [
    () => outbox(stream).send("nobody", null),
    () => outbox(stream).publish(null),
    () => inbox(stream).tryReceive(10),
    () => sideEffect(() => null),
  ];
  const errorTypes = writes.map((write) => {
    try {
      return write();
    } catch (error) {
      return (error as Failure).type;
    }
  });
  return [...errorTypes, payloads(inbox(stream).peek(10)), inbox(stream).pending()];
}

workflow("mailroom", async (first: Order[]) => {
  const notes: unknown[] = [];
  let kept: Outbox<unknown> | undefined;

  /** Returns the workflow's result, if an order ends it. */
  async function carryOut(orders: Order[]): Promise<unknown[] | Continuation | undefined> {
    for (const { op, stream, target, value } of orders) {
      if (op === "send") outbox(stream).send(target, value);
      if (op === "publish") outbox(stream).publish(value);
      if (op === "keep") kept = outbox(stream);
      if (op === "send_kept") kept?.send(target, value);
      if (op === "receive") notes.push((await inbox(stream).receive()).payload);
      if (op === "take") notes.push(payloads(inbox(stream).tryReceive(10)));
      if (op === "peek") notes.push(payloads(inbox(stream).peek(10)));
      if (op === "count") notes.push(inbox(stream).pending());
      if (op === "remote") notes.push(await outside(value));
      if (op === "continue") return continueAsNew([]);
      if (op === "return") return notes;
    }
    return undefined;
  }

  onQuery("notes", () => notes);
  onQuery("probe", probe);
  onUpdate("do", (orders: Order[]) => carryOut(orders).then(() => null));
  onUpdate("probe", () => null, {
    validate(stream: string) {
      throw new Failure("probed", { details: probe(stream) });
    },
  });

  let result = await carryOut(first);
  while (!result) result = await carryOut(await signals<Order[]>("do").receive());
  return result;
});
