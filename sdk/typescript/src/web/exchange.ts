import { Failure } from "../failure.js";
import { tell } from "../internal/host.js";
import { cancellation } from "../internal/place.js";
import { Step } from "../internal/steps.js";
import { wait, type WaitOptions } from "../internal/waits.js";

/** One request that the host holds open. */
export class Exchange {
  readonly #attempt = cancellation();
  readonly #request: Step;
  readonly #options: WaitOptions;
  #latest: Step;
  /** Why the exchange is over: the body was read to its end, or a Failure. */
  #ending: "finished" | Failure | undefined;

  constructor(head: object, body: ArrayBuffer | undefined, options: WaitOptions) {
    this.#latest = this.#request = new Step("http_request", head, body);
    this.#options = options;
  }

  /** Some of the body has been read, or the rest has been given up. */
  get touched(): boolean {
    return this.#latest !== this.#request || this.#ending === "finished";
  }

  /** Waits for the JSON of the response's head. */
  head(): Promise<ArrayBuffer> {
    return this.#outcome();
  }

  /** Waits for the next bytes of the response's body, or undefined at its end. */
  async read(): Promise<Uint8Array | undefined> {
    if (this.#ending === "finished") return undefined;
    if (this.#ending) throw this.#ending;
    // In a later attempt, the step's number may be that of another request.
    if (this.#attempt !== cancellation()) throw new TypeError("the response belongs to an attempt that has ended");
    this.#latest = new Step("http_read", { step: this.#request.id });
    const chunk = await this.#outcome();
    if (chunk.byteLength > 0) return new Uint8Array(chunk);
    this.close();
    return undefined;
  }

  close(why?: Failure): void {
    if (this.#ending) return;
    this.#ending = why ?? "finished";
    this.#latest.settle(why ?? new ArrayBuffer(0));
    if (this.#attempt === cancellation()) tell("http_close", { step: this.#request.id });
  }

  #outcome(): Promise<ArrayBuffer> {
    return wait("an HTTP response", this.#options, ({ resolve, reject }) => {
      this.#latest.watch((outcome) => {
        if (outcome instanceof Failure) {
          this.close(outcome);
          reject(outcome);
        } else {
          resolve(outcome);
        }
      });
      return (why) => {
        this.close(why);
      };
    });
  }
}
