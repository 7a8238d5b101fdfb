// These play the services that a real shop would call with fetch, passing
// attempt.key so that a repeated attempt acts once.
import { activity, Failure } from "reprise";

export interface Order {
  item: string;
  fail_shipping: boolean;
}

export const charge = activity("charge", (_order: Order, attempt) => {
  if (attempt.number === 1) throw new Error("the payment service is busy"); // so that you see a retry
  return "PAY-1042";
});

export const refund = activity("refund", (payment: string) => {
  console.log("refunded", payment);
});

export const reserve = activity<Order, string>("reserve", () => "RES-2077");

export const release = activity("release", (reservation: string) => {
  console.log("released", reservation);
});

export const ship = activity("ship", (order: Order) => {
  if (order.fail_shipping) throw new Failure(`no carrier will take the ${order.item}`, { type: "undeliverable", nonRetryable: true });
  return "TRK-3319";
});
