// Calls to the server. Whatever goes wrong becomes an Error in plain words.

const UNREACHABLE = "The server does not answer. Check that udgraph serve is still running.";
const CUT_OFF = "The connection to the server broke before the end. Try again.";

const plain = message =>
  message.replace(/^(?:text|conllu|request):(\d+)(:\d+)?: /, "Line $1: ").replace(/^./, c => c.toUpperCase());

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

/** Also CoNLL-U that is damaged, so that the server names the fault and parses none as prose. */
export const isConllu = text =>
  [
    /^\W?\d[\d.-]*\t([^\t\n]*\t){6}/m,
    /^[ \t]*\d+([ \t]+\S+){2}[ \t]+([A-Z]+|_)([ \t]+\S+){2}[ \t]+(\d+|_)[ \t]+[a-z_]/m,
    /^\W?# ?(sent_id|text|global\.columns) ?=.*\n\W?\d/m,
  ].some(pattern => pattern.test(text.slice(0, 20_000)));

/** Yields lists of sentences as the server finishes them, and throws unless the last one comes. */
export async function* analyse({ text, language, model, profile }, signal) {
  const given = text.toWellFormed?.() ?? text;
  const source = isConllu(text) ? { conllu: given } : { text: given, language, model };
  const response = await call("analyse", { ...source, profile: profile || null }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", progress = 0; progress < 1; ) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error(CUT_OFF);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    const records = lines.map(line => JSON.parse(line));
    yield records.filter(record => !record.error);
    if (records.at(-1)?.error) throw new Error(plain(records.at(-1).error));
    progress = records.at(-1)?.progress ?? progress;
  }
}

export async function search(request, sentences, signal) {
  const conllu = sentences.map(sentence => sentence.conllu).join("");
  return (await call("search", { request, conllu }, signal)).json();
}
