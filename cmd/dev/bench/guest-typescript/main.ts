// W2 of the Go guest, in TypeScript.
import { activity, workflow } from "reprise";

const call = activity("call", async (text: string, attempt) => {
  const response = await fetch(attempt.env.STUB ?? "", { method: "POST", headers: { "Content-Type": "text/plain" }, body: text });
  if (!response.ok) throw new Error(`the stub answered ${response.status}`);
  return response.text();
});

workflow("W2", async (text: string) => {
  for (let i = 0; i < 3; i++) text = await call.run(text);
  return text;
});
