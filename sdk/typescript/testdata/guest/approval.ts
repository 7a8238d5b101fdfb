import { Failure, signals, workflow } from "reprise";

workflow("approval", async (patienceMs: number) => {
  try {
    return await signals<string>("approve").receive({ signal: AbortSignal.timeout(patienceMs) });
  } catch (error) {
    if (error instanceof Failure && error.type === "timeout") return "no one";
    throw error;
  }
});
