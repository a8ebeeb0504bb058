// Which sentences a key, a rival system and a search select. A case is an error or a chain's verdict.
const data = JSON.parse(byId("data").textContent);
const unpacked = new Map();

function unpack(packed) {
  if (!unpacked.has(packed)) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(packed, new Response(stream).json());
  }
  return unpacked.get(packed);
}

// A rival is right at a word if it has no error there in the score that the key is a part of.
function wholeOf(key) {
  const table = key.split("/")[0];
  const wholes = { enhancement: "metric/ELAS", argument_depth: "argument_depth/all", chain: "chain/all", confusion: "chain/all" };
  return table === "metric" ? key : wholes[table] ?? "metric/LAS";
}

function isRightAt({ cases, keySets }, sentence, word, whole) {
  const keys = cases[sentence].flatMap(([at, set]) => (at === word || at === 0 ? keySets[set] : []));
  if (/^metric\/EU?LAS$/.test(whole) && keys.includes("no-graph")) return false;
  const isJudged = ([, set]) => keySets[set][0].startsWith("confusion/");
  if (whole === "chain/all" && !cases[sentence].some(isJudged)) return false;
  return !keys.includes(whole);
}

// Each item is a sentence with the numbers of its cases to mark.
async function listing(system, key, rival) {
  const { cases, keySets } = await unpack(system.index);
  if (!key) return cases.map((_, sentence) => ({ sentence, marked: [] }));
  const other = rival && (await unpack(rival.index));
  const whole = wholeOf(key);
  const isWanted = keySets.map((keys) => keys.includes(key) && (!other || keys.includes(whole)));
  return cases.flatMap((own, sentence) => {
    const marked = [...own.keys()].filter(
      (n) => isWanted[own[n][1]] && (!other || isRightAt(other, sentence, own[n][0], whole)),
    );
    // The confusion matrix counts verdicts, of which a sentence has several with --every-clause.
    if (key.startsWith("confusion/")) return marked.map((n) => ({ sentence, marked: [n] }));
    return marked.length ? [{ sentence, marked }] : [];
  });
}

// Whole tokens in a row. In a text, a tab parts two tokens that touch.
function wordPattern(query) {
  const literal = (text) => [...text].map((c) => c.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\t?");
  const words = query.normalize().split(/\s+/).map((word) => {
    const [, opening, stem, ending] = word.match(/^(\*?)(.*?)(\*?)$/s);
    return stem ? (opening && "[^ \\t]*") + literal(stem) + (ending && "[^ \\t]*") : literal(word);
  });
  return new RegExp(`(^|[ \\t])(${words.join("[ \\t]")})(?=$|[ \\t])`, "giu");
}

function searched(items, texts, query) {
  if (!query) return items;
  const pattern = wordPattern(query);
  return items.filter(({ sentence }) => {
    const [name, ...spellings] = texts[sentence];
    return name.toLowerCase() === query.toLowerCase() || spellings.some((text) => text.normalize().search(pattern) >= 0);
  });
}
