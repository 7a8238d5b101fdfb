import { condition, onQuery, onUpdate, workflow } from "reprise";

workflow("cart", async () => {
  const items: string[] = [];
  onQuery("items", () => items);
  onUpdate("add", (item: string) => items.push(item), {
    validate(item) {
      if (items.includes(item)) throw new Error(`the cart has ${item} already`);
    },
  });
  await condition(() => items.length === 2);
  return items;
});
