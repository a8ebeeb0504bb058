// Calls to the server. Whatever goes wrong becomes an Error in plain words.

const UNREACHABLE = "The server does not answer. Check that udgraph serve is still running.";
const CUT_OFF = "The connection to the server broke before the end. Try again.";

const plain = message =>
  message.replace(/^(?:text|conllu):(\d+): /, "Line $1: ").replace(/^./, c => c.toUpperCase());

async function call(route, body, signal) {
  const options = body ? { method: "POST", body: JSON.stringify(body), signal } : {};
  const response = await fetch(route, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const content = await response.json().catch(() => ({}));
  throw new Error(plain(content.error ?? `The server failed, with status ${response.status}.`));
}

export const getJson = async route => (await call(route)).json();

export async function drawing(conllu) {
  const { sentences } = await (await call("draw", { conllu })).json();
  return sentences[0].svg;
}

export const isConllu = text => /^1(-\d+)?\t([^\t\n]*\t){6}/m.test(text);

/** Yields lists of sentences, as the server finishes them. */
export async function* analyse(text, model, signal) {
  const body = { [isConllu(text) ? "conllu" : "text"]: text.toWellFormed?.() ?? text, model };
  const response = await call("analyse", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(() => {
      throw new Error(CUT_OFF);
    });
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    const records = lines.map(line => JSON.parse(line));
    yield records.filter(record => !record.error);
    if (records.at(-1)?.error) throw new Error(plain(records.at(-1).error));
  }
}
