// What was done with a word, in a sentence.

export function quoted(word) {
  return `“${word}”`;
}

export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

function times(count) {
  return count === 1 ? "once" : `${count} times`;
}

function origin({source, coverage, corrected, parts, seen}) {
  switch (source) {
    case "vocabulary":
      return "is in the vocabulary";
    case "examples":
      return "is built from your sentences and its spelling";
    case "rare":
      return `is rare: it was seen ${times(seen)}, and is built from that and its spelling`;
    case "parts":
      return `is unseen. It is built from ${parts.map(quoted).join(" and ")}, and its n-grams`;
    case "ngrams":
      return `is unseen. It is built from its n-grams, of which the model knows ${percent(coverage)}`;
    case "spelling":
      return `is unseen, and is read as a misspelling of ${quoted(corrected)}`;
    default:
      return "has no vector: the model knows no part of it";
  }
}

/** `found` has the fields of a reply of /vector. Several words get a line each. */
export function describe(found) {
  if (found.tokens && found.source !== "examples") {
    const lines = found.tokens.map(describe);
    return [`${quoted(found.word)} is pooled from its words:`, ...lines].join("\n");
  }
  const question = found.suggestion ? ` Did you mean ${quoted(found.suggestion)}?` : "";
  return `${quoted(found.word)} ${origin(found)}.${question}`;
}
