import { activity, signals, sleep, workflow } from "reprise";

const shout = activity("shout", (text: string) => text.toUpperCase());

workflow("greet", async (name: string) => {
  const renamed = await Promise.race([signals<string>("rename").receive(), sleep(100)]);
  return shout.run(`hello ${renamed ?? name}`, { maxAttempts: 3 });
});
