// Where the data comes from: the server, or the report that holds this script.

const embedded = document.getElementById("report");
export const report = embedded && JSON.parse(embedded.textContent);

export class Disconnected extends Error {}

async function ask(path, request) {
  const reply = await fetch(`api/${path}`, request).catch((error) => {
    throw error.name === "AbortError" ? error : new Disconnected();
  });
  if (reply.status === 403) throw new Disconnected(); // another server has taken the port
  if (!reply.ok) throw new Error(await reply.text());
  return reply.text();
}

// As JSON text, which makes it cheap to see that nothing has changed.
export async function load(part, query, signal) {
  if (!report) return ask(`${part}?${new URLSearchParams(query)}`, { signal });
  const wanted = [...new URLSearchParams(query)];
  const found = report.parts.find(
    ([name, given]) => name === part && wanted.every(([field, value]) => given[field].includes(value)),
  );
  if (!found) throw new Error("The report does not hold this. `halvard ui` shows everything.");
  return JSON.stringify(found[2]);
}

export async function send(action, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return JSON.parse(await ask(action, request));
}
