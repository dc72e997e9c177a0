// The smaller panels: an analogy, a correction, and a search of the model's items.

import {describe, percent, quoted} from "./describe.js";
import {byId, make, neighborRows, scoredRow} from "./dom.js";
import {Panel} from "./panel.js";
import {atMost, post} from "./service.js";

export const analogyFields = ["a", "b", "c"].map(byId);

export const analogyPanel = new Panel({
  status: byId("analogy-status"),
  outputs: [byId("answers")],
  async load(signal) {
    const words = analogyFields.map(field => field.value.trim());
    if (words.includes("")) return null;
    const [a, b, c] = words;
    const answers = post("neighbors", {positive: [b, c], negative: [a], k: atMost(4)}, signal);
    return Promise.all([answers, post("vectors", {words}, signal)]);
  },
  show([{neighbors}, {results}]) {
    byId("answers").replaceChildren(...neighborRows(neighbors));
    return results.filter(found => !found.in_vocab).map(describe).join("\n");
  },
});

export const correctionPanel = new Panel({
  status: byId("correction-status"),
  outputs: [byId("corrected")],
  async load(signal) {
    const text = byId("typed").value;
    return text.trim() ? post("correct", {texts: [text]}, signal) : null;
  },
  show({results: [{text, changes}]}) {
    byId("corrected").textContent = text;
    const lines = changes.map(({typed, corrected, confidence}) =>
      `${quoted(typed)} became ${quoted(corrected)}, with a confidence of ${percent(confidence)}.`);
    return lines.join("\n") || "Nothing was changed.";
  },
});

export const itemsPanel = new Panel({
  status: byId("items-status"),
  outputs: [byId("items")],
  async load(signal) {
    const text = byId("item-query").value.trim();
    return text ? post("search", {text, k: atMost(10)}, signal) : null;
  },
  show({items}) {
    const rows = items.map(({id, text, score}) =>
      scoredRow(make("span", {}, text, " ", make("small", {}, String(id))), score));
    byId("items").replaceChildren(...rows);
    return rows.length ? "" : "No item matches.";
  },
});
