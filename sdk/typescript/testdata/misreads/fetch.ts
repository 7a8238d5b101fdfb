import { activity, workflow } from "reprise";

interface Request {
  url: string;
  init?: RequestInit;
  read?: "twice" | "not";
}

const get = activity("get", async ({ url, init, read }: Request) => {
  const response = await fetch(url, init);
  if (read === "not") return response;
  if (read === "twice") await response.body.getReader().read();
  return `${response.headers.get("content-encoding") ?? ""}|${await response.text()}`;
});

workflow("fetch", (request: Request) => get.run(request, { maxAttempts: 1 }));
