import { continueAsNew, workflow } from "reprise";

workflow("count", (n: number) => (n < 110 ? continueAsNew(n + 1) : n));
