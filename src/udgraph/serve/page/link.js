// The view, as the part of the address after "#", which browsers send to no server.

const LONGEST = 60_000;

function encoded({ text, model, open, shown }) {
  const fields = new URLSearchParams({ model, text });
  if (open.length) fields.set("open", open.join(" "));
  if (shown) fields.set("shown", shown);
  return `#${fields}`;
}

export const fitsInLink = view => encoded(view).length <= LONGEST;

/** A text that is too long for an address stays in the history, so that Back and reload work. */
export function remember(view, isNew) {
  const [state, address] = fitsInLink(view) ? [null, encoded(view)] : [view, "#"];
  const isSame = !state && address === location.hash;
  history[isNew && !isSame ? "pushState" : "replaceState"](state, "", address);
}

export function remembered() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("text")) return history.state;
  return {
    text: fields.get("text"),
    model: fields.get("model") ?? "",
    open: (fields.get("open") ?? "").split(" ").map(Number).filter(Boolean),
    shown: Number(fields.get("shown")) || 0,
  };
}
