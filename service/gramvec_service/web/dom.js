// Making the page's elements. Users' words only ever reach it as text nodes.

export function byId(id) {
  return document.getElementById(id);
}

export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A word that is explored when it is clicked. */
export function wordButton(word) {
  const button = make("button", {className: "word"}, word);
  button.onclick = () => document.dispatchEvent(new CustomEvent("explore", {detail: word}));
  return button;
}

export function scoredRow(label, score) {
  const bar = make("i");
  bar.style.setProperty("--score", Math.max(0, score));
  return make("li", {}, label, bar, score.toFixed(3));
}

export function neighborRows(neighbors) {
  return neighbors.map(({word, score}) => scoredRow(wordButton(word), score));
}
