import { workflow } from "reprise";

/** Declares a workflow whose input names one of the cases. It returns what that gives, or the text of what it throws. */
export function cases(type: string, all: Record<string, () => unknown>): void {
  workflow(type, async (name: string) => {
    try {
      return await all[name]?.();
    } catch (error) {
      return String(error);
    }
  });
}

/** Gets a value past the type checker, as an input from outside does. */
export const untyped = (value: unknown) => value as never;
