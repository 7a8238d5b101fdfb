import { activity, workflow } from "reprise";

const get = activity("get", async (url: string, attempt) => {
  const response = await fetch(url, { headers: { "Idempotency-Key": attempt.key } });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
});

workflow("download", (url: string) => get.run(url));
