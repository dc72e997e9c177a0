// Calls to the service. Paths are relative, so they work under any prefix.

const PATIENCE_MS = 6000;

/** The service did not answer, and may well do so later. */
export class Unreachable extends Error {}

/** The service answered with one of its errors. */
export class Refusal extends Error {
  constructor({code, message}) {
    super(message[0].toUpperCase() + message.slice(1));
    this.code = code;
  }
}

export const session = {
  key: "",
  model: null, // its name; null is the default
  info: null, // the reply of /info for that model
};

/** `count` neighbours or items, or as many as the service allows. */
export function atMost(count) {
  return Math.min(count, session.info.limits.max_k);
}

export function get(path, parameters, signal) {
  return call(`${path}?${new URLSearchParams(withModel(parameters))}`, {}, signal);
}

export function post(path, fields, signal) {
  return call(path, {method: "POST", body: JSON.stringify(withModel(fields))}, signal);
}

function withModel(fields) {
  return session.model === null ? fields : {...fields, model: session.model};
}

function authorization() {
  // A header's characters are bytes, and the service compares a key's UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(session.key));
  return session.key ? {Authorization: `Bearer ${bytes}`} : {};
}

async function call(url, request, cancelled) {
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  const signal = AbortSignal.any([cancelled, timeout]);
  let reply, body;
  try {
    reply = await fetch(url, {...request, headers: authorization(), signal});
    body = await reply.json();
  } catch {
    if (timeout.aborted) throw new Unreachable("The service is not answering.");
    if (!reply || reply.ok) throw new Unreachable("The service cannot be reached.");
  }
  if (reply.ok) return body;
  if (reply.status > 500) throw new Unreachable(`The service is not available (${reply.status}).`);
  if (body?.error?.message) throw new Refusal(body.error);
  throw new Refusal({message: `a proxy refused the request (${reply.status}).`});
}
