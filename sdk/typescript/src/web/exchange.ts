import { Failure } from "../failure.js";
import { fromUtf8, toUtf8 } from "../internal/glue.js";
import { tell } from "../internal/host.js";
import { cancellation } from "../internal/place.js";
import { Step } from "../internal/steps.js";
import { throwIfCancelled, wait, type WaitOptions } from "../internal/waits.js";

/** One request, and its response. */
export class Exchange {
  readonly #attempt = cancellation();
  readonly #request: Step;
  readonly #options: WaitOptions;
  #latest: Step;
  /** The bytes that came with the head. */
  #early: Uint8Array<ArrayBuffer> | undefined;
  /** Those were all, and the host has ended the exchange. */
  #whole = false;
  /** Why the exchange is over: the body was read to its end, or a Failure. */
  #ending: "finished" | Failure | undefined;
  /** Some of the body has been read, or the rest has been given up. */
  touched = false;

  /** `header` has each name and its value in turn. */
  constructor(method: string, url: string, header: string[], body: ArrayBuffer | undefined, options: WaitOptions) {
    const head = toUtf8([method, url, 1, ...header, header.length / 2].join("\n").toWellFormed());
    this.#latest = this.#request = new Step("http_send", head, body);
    this.#options = options;
  }

  /** Waits for the response's head. */
  async head(): Promise<{ status: number; header: string[] }> {
    const result = await this.#outcome();
    const end = new Uint8Array(result).indexOf(0);
    const lines = fromUtf8(result.slice(0, end)).split("\n");
    if (end + 1 < result.byteLength) this.#early = new Uint8Array(result.slice(end + 1));
    this.#whole = lines[2] === "1";
    return { status: Number(lines[0]), header: lines.slice(3, -1) };
  }

  /** Waits for the next bytes of the response's body, or undefined at its end. */
  async read(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    if (this.#ending === "finished") return undefined;
    if (this.#ending) throw this.#ending;
    // In a later attempt, the step's number may be that of another request.
    if (this.#attempt !== cancellation()) throw new TypeError("the response belongs to an attempt that has ended");
    this.touched = true;
    const early = this.#early;
    if (early || this.#whole) {
      this.#early = undefined;
      try {
        throwIfCancelled(this.#options);
      } catch (why) {
        this.close(why as Failure);
        throw why;
      }
      return early;
    }
    this.#latest = new Step("http_read", { step: this.#request.id });
    const chunk = await this.#outcome();
    if (chunk.byteLength > 0) return new Uint8Array(chunk);
    this.close();
    return undefined;
  }

  close(why?: Failure): void {
    if (this.#ending) return;
    this.#ending = why ?? "finished";
    this.touched ||= !why;
    this.#latest.settle(why ?? new ArrayBuffer(0));
    if (!this.#whole && this.#attempt === cancellation()) tell("http_close", { step: this.#request.id });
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
