// The explorer's wiring: the key, the model, the address, and which field refreshes which panel.

import {byId, make} from "./dom.js";
import {analogyFields, analogyPanel, correctionPanel, itemsPanel} from "./jobs.js";
import {Panel} from "./panel.js";
import {get, session} from "./service.js";
import {wordPanel} from "./word.js";

const main = document.querySelector("main");
const KEY_ITEM = `gramvec key ${location.pathname}`;

// The address holds the model and the word, so that Back, reloading and sharing all work.

let typing = false; // a run of keystrokes makes one entry in the history

function inAddress(name) {
  return new URLSearchParams(location.search).get(name);
}

function remember(parameters, {replace = false} = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  const search = `?${new URLSearchParams(given)}`;
  if (search !== location.search) history[replace ? "replaceState" : "pushState"](null, "", search);
}

function rememberWord(options) {
  remember({model: session.model, word: byId("word").value.trim()}, options);
}

function firstWord() {
  const {sample} = session.info;
  return sample[1] ?? sample[0] ?? "";
}

function showAddressedWord() {
  typing = false;
  byId("word").value = inAddress("word") ?? firstWord();
  byId("examples").value = "";
  wordPanel.refresh();
}

// The model. No field but the key's can be typed in until the service has let us in.

const modelPanel = new Panel({status: byId("notice"), outputs: [], load: loadModel, show: showModel});

async function loadModel(signal) {
  session.model = inAddress("model");
  main.hidden = true;
  try {
    return {info: await get("info", {}, signal)};
  } catch (error) {
    if (error.code === "unauthorized") {
      error.message = session.key ? "That key was not accepted." : "This service needs a key.";
    }
    if (error.code !== "model_not_found") throw error;
    session.model = null;
    return {info: await get("info", {}, signal), notice: error.message};
  }
}

function showModel({info, notice}) {
  session.info = info;
  if (session.key) sessionStorage.setItem(KEY_ITEM, session.key);
  const counts = {words: info.words, "n-grams": info.ngrams, dimensions: info.dim, items: info.items};
  const facts = Object.entries(counts).filter(([, count]) => count);
  byId("facts").textContent = facts.map(([what, n]) => `${n.toLocaleString("en")} ${what}`).join(" · ");
  const options = info.models.map(name => make("option", {selected: name === info.name}, name));
  byId("model").replaceChildren(...options);
  byId("model").hidden = options.length < 2;
  byId("items-section").hidden = !info.items;
  byId("unlock").hidden = true;
  main.hidden = false;

  analogyFields.forEach((field, i) => (field.value = info.sample[i] ?? ""));
  byId("item-query").value = "";
  showAddressedWord();
  for (const panel of [analogyPanel, correctionPanel, itemsPanel]) panel.refresh();
  const first = byId(info.items ? "item-query" : "word");
  first.focus();
  first.select();
  return notice;
}

// What users do

document.addEventListener("submit", event => event.preventDefault());

document.addEventListener("locked", () => {
  if (!main.hidden) return modelPanel.refresh(); // the key has been withdrawn
  byId("unlock").hidden = false;
  byId("key").focus();
  byId("key").select();
});

byId("unlock").onsubmit = () => {
  session.key = byId("key").value.trim();
  modelPanel.refresh();
};

byId("model").onchange = () => {
  remember({model: byId("model").value});
  modelPanel.refresh();
};

addEventListener("popstate", () => {
  if (main.hidden || inAddress("model") !== session.model) modelPanel.refresh();
  else showAddressedWord();
});

document.addEventListener("explore", ({detail: word}) => {
  remember({model: session.model, word});
  showAddressedWord();
  byId("word").scrollIntoView({block: "nearest"});
});

byId("word").oninput = () => {
  rememberWord({replace: typing});
  typing = true;
  byId("examples").value = ""; // they were of another word
  wordPanel.refresh();
};

byId("search").onsubmit = () => {
  typing = false;
  wordPanel.refresh();
};

byId("variants").onchange = byId("examples").oninput = () => wordPanel.refresh();
byId("analogy").oninput = () => analogyPanel.refresh();
byId("typed").oninput = () => correctionPanel.refresh();
byId("item-query").oninput = () => itemsPanel.refresh();

session.key = sessionStorage.getItem(KEY_ITEM) ?? "";
modelPanel.refresh();
