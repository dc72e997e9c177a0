// The word's panel: where its vector comes from, its neighbours, their map, and its n-grams.

import {describe} from "./describe.js";
import {byId, make, neighborRows} from "./dom.js";
import {drawMap} from "./map.js";
import {Panel} from "./panel.js";
import {atMost, get, post, session} from "./service.js";

const LISTED = 14;
const MAPPED = 24;

function typedExamples() {
  const lines = byId("examples").value.split("\n").filter(line => line.trim());
  return lines.length ? {examples: lines} : {};
}

async function load(signal) {
  const word = byId("word").value.trim();
  if (!word) return null;
  const asked = {word, ...typedExamples()};

  // This answers even for a word with no vector, which is the one that needs examples most.
  const explained = await get("explain", {word}, signal);
  byId("teaching").hidden = explained.in_vocab || Boolean(explained.tokens);

  const filters = {k: atMost(MAPPED), exclude_variants: byId("variants").checked};
  const [own, {neighbors}] = await Promise.all([
    post("vector", {...asked, normalize: true}, signal),
    post("neighbors", {...asked, ...filters}, signal),
  ]);
  const {max_word, max_batch} = session.info.limits;
  const words = neighbors.map(near => near.word).filter(near => near.length <= max_word);
  const {results} = await post("vectors", {words: words.slice(0, max_batch), normalize: true}, signal);
  return {own, neighbors, ngrams: explained.ngrams, others: results.filter(found => found.vector)};
}

function show({own, neighbors, ngrams, others}) {
  byId("neighbors").replaceChildren(...neighborRows(neighbors.slice(0, LISTED)));
  const most = Math.max(1e-9, ...ngrams.map(piece => piece.contribution));
  byId("ngrams").replaceChildren(...ngrams.map(piece => ngramChip(piece, most)));
  drawMap([own, ...others]);
  return describe(own);
}

function ngramChip({ngram, known, contribution}, most) {
  const look = known ? {title: contribution.toFixed(3)} : {title: "unknown", className: "unknown"};
  const chip = make("span", look, ngram);
  chip.style.setProperty("--part", Math.max(0, contribution / most));
  return chip;
}

export const wordPanel = new Panel({
  status: byId("status"),
  outputs: ["neighbors", "map", "ngrams"].map(byId),
  load,
  show,
});
