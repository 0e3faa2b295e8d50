// Small things that both front ends need.

export const byId = (id) => document.getElementById(id);

/** An element. Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Calls the program, and throws the cause that it gives for a refusal. */
export async function call(path, token, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("pagetag does not answer. Is it still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

let messageTimer;

export function tell(text, seconds = 6) {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (byId("message").hidden = true), seconds * 1000);
}

/** A normalised value as one line. */
export function written(value) {
  if (Array.isArray(value)) return value.map(written).join(" · ");
  return value.amount === undefined ? String(value) : `${value.amount} ${value.currency ?? ""}`;
}

export const percent = (share) => `${Math.round(share * 100)}%`;
