// Promises that know whether anything still waits for them, so that the loser of a race takes nothing.

/**
 * The promise of a signal or a message, or one that is made from it. It is wanted until the last of its
 * readers has lost a race, and again once it has a new reader. `await` counts as one, since it calls the
 * `then` of any promise that is not a plain Promise.
 */
export class Claim<T> extends Promise<T> {
  #sources: Claim<unknown>[] = [];
  #readers = 0;
  #wanted = false;
  #onChange: ((wanted: boolean) => void) | undefined;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  /** Calls begin whenever the claim comes to be wanted, and what that returned when it no longer is. */
  static to<T>(begin: (resolve: (value: T) => void, reject: (error: unknown) => void) => () => void): Claim<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const claim = Claim.#following(promise, [], false);
    const ending = <V>(settle: (value: V) => void) => (value: V) => {
      claim.#onChange = undefined;
      settle(value);
    };
    let withdraw: (() => void) | undefined;
    claim.#onChange = (wanted) => {
      try {
        if (wanted) withdraw = begin(ending(resolve), ending(reject));
        else withdraw?.();
      } catch (error) {
        ending(reject)(error);
      }
    };
    claim.#want(true);
    return claim;
  }

  /** Is Promise.race, or one of its kind, that lets go of its claims once it has its outcome. */
  static combine(items: unknown[], combine: (items: unknown[]) => Promise<unknown>): Promise<unknown> {
    const sources = items.filter((item) => item instanceof Claim);
    if (sources.length === 0) return combine(items);
    return Claim.#following(combine(items.map((item) => (item instanceof Claim ? item.#outcome() : item))), sources, true);
  }

  static #following<T>(outcome: Promise<T>, sources: Claim<unknown>[], wanted: boolean): Claim<T> {
    const claim = new Claim<T>((resolve, reject) => void outcome.then(resolve, reject));
    const letGo = () => {
      claim.#want(false);
      claim.#sources = [];
    };
    outcome.then(letGo, letGo);
    claim.#sources = sources;
    claim.#want(wanted);
    return claim;
  }

  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    const adopting = <V, R>(handler?: ((value: V) => R) | null) =>
      typeof handler === "function" ? (value: V) => next.#adopt(handler(value)) : undefined;
    // A `catch` alone would drop the value, and so is no reader until something reads it in turn.
    const next: Claim<A | B> = Claim.#following(super.then(adopting(onValue), adopting(onError)), [this], typeof onValue === "function");
    return next;
  }

  override finally(onEnd?: (() => void) | null): Promise<T> {
    return Claim.#following(this.#outcome().finally(onEnd), [this], false);
  }

  /** Follows the claim without counting as its reader. */
  #outcome(): Promise<T> {
    return super.then();
  }

  /** A claim that a handler returns is wanted only as long as this one is. */
  #adopt<R>(result: R): R {
    if (!(result instanceof Claim)) return result;
    this.#sources.push(result);
    result.#count(this.#wanted ? 1 : 0);
    return result.#outcome() as R;
  }

  #count(readers: number): void {
    this.#readers += readers;
    this.#want(this.#readers > 0);
  }

  #want(wanted: boolean): void {
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.#onChange?.(wanted);
    for (const source of this.#sources) source.#count(wanted ? 1 : -1);
  }
}

export function installRaces(): void {
  const statics = Promise as unknown as Record<"race" | "any" | "all" | "allSettled" | "resolve", (this: unknown, value: unknown) => Promise<unknown>>;
  for (const name of ["race", "any", "all", "allSettled"] as const) {
    const native = statics[name];
    statics[name] = function (items) {
      try {
        return Claim.combine([...(items as Iterable<unknown>)], (all) => native.call(this, all));
      } catch (error) {
        return Promise.reject(error as Error);
      }
    };
  }
  const { resolve } = statics;
  statics.resolve = function (value) {
    return value instanceof Claim ? value : resolve.call(this, value);
  };
}
