import { inbox, outbox, workflow, type Workflow } from "reprise";

// Sends a word to a child of its own type, which shouts it back.
const talk: Workflow<boolean, string> = workflow("talk", async (isChild: boolean) => {
  if (isChild) {
    const { from, payload, id } = await inbox<string>("words").receive();
    outbox("words").send(from, payload.toUpperCase(), { correlationId: id });
    return "";
  }
  const child = await talk.start(true);
  outbox("words").send(child.workflowId, "hello");
  return (await inbox<string>("words").receive()).payload;
});
