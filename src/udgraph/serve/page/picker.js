// The menus of languages and models.

import { byId, element } from "./dom.js";

let served = [];

export const chosen = () => served.find(own => own.name === byId("model").value);

/** The entry for a model's name or, failing that, the preferred one for a language's code. */
export const lookUp = name =>
  served.find(own => own.name === name) ??
  served.find(own => own.language === name && own.is_preferred);

export function choose(entry) {
  const rivals = served.filter(own => own.language === entry.language);
  byId("language").value = byId("text").lang = entry.language;
  byId("model").replaceChildren(...rivals.map(own => new Option(own.model, own.name)));
  byId("model").value = entry.name;
  byId("model-field").hidden = rivals.length < 2;
  byId("credits").replaceChildren(`${entry.acknowledgements.join(". ")}. `);
  if (entry.is_non_commercial) byId("credits").append(element("b", {}, "Not for commercial use."));
}

export function fillPicker(languages, onChange) {
  served = languages;
  const options = served
    .filter(own => own.is_preferred)
    .sort((a, b) => a.language_name.localeCompare(b.language_name))
    .map(own => new Option(own.language_name, own.language));
  byId("language").replaceChildren(...options);
  for (const menu of [byId("language"), byId("model")]) {
    menu.onchange = () => {
      choose(lookUp(menu.value));
      onChange();
    };
  }
}
