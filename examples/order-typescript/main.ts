// Order is a saga: it charges a card and reserves stock at the same time, waits
// a moment, and ships. If a step fails, it undoes those that succeeded.
//
//   reprise run ./examples/order-typescript
//   reprise run ./examples/order-typescript --input '{"fail_shipping": true}'
import { Failure, sleep, workflow } from "reprise";
import { charge, refund, release, reserve, ship, type Order } from "./activities.js";

workflow("order", async (input?: Partial<Order> | null) => {
  const order = { item: input?.item || "teapot", fail_shipping: input?.fail_shipping ?? false };

  const payment = charge.run(order, { firstBackoffMs: 200 });
  const reservation = reserve.run(order);
  try {
    const [paid, reserved] = await Promise.all([payment, reservation]);
    // Time for the customer to cancel. A day would cost the host no more.
    await sleep(500);
    return { item: order.item, payment: paid, reservation: reserved, tracking: await ship.run(order) };
  } catch (error) {
    // A bug blocks the run, which mended code can then finish.
    if (!(error instanceof Failure)) throw error;
    throw await compensate(payment, reservation, error);
  }
});

/** Undoes the steps that succeed, even if the run was cancelled. */
async function compensate(payment: Promise<string>, reservation: Promise<string>, cause: Failure): Promise<Failure> {
  const [paid, reserved] = await Promise.allSettled([payment, reservation]);
  const problems: string[] = [];
  const note = (error: unknown) => problems.push((error as Error).message);
  if (reserved.status === "fulfilled") await release.run(reserved.value, { shielded: true }).catch(note);
  if (paid.status === "fulfilled") await refund.run(paid.value, { shielded: true }).catch(note);
  if (problems.length > 0) return new Failure(`${cause.message}; undoing the order failed too: ${problems.join(", ")}`, { cause });
  return new Failure(`the order was undone: ${cause.message}`, { cause });
}
