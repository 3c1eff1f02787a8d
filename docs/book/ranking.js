// Finds the sections that best answer a query. It uses nothing of a browser, so a test can run it.
"use strict";

// A reader most often wants the lesson that explains a thing.
const weightOfKind = { lesson: 1, reference: 0.7, recap: 0.5, exercise: 0.5, manual: 0.45, library: 0.4 };

// Punctuation is dropped, so "cudaFree()" finds cudaFree. A query such as "<<<" has nothing else.
function wordsOf(query) {
  const text = query.toLowerCase();
  return text.match(/[\p{L}\p{N}_]+/gu) ?? text.match(/\S+/g) ?? [];
}

// "stream" and "streams" find each other.
function wordPattern(word) {
  if (!/^[a-z]{3,}$/.test(word)) return word.replace(/[^\p{L}\p{N}_]/gu, "\\$&");
  return word.replace(/(?<=.{3}[^s])s$/, "") + "s?";
}

function phrasePattern(words) {
  const inner = words.map(wordPattern).join("\\W+");
  return new RegExp(/^\w/.test(words[0]) ? `\\b${inner}\\b` : inner, "gi");
}

function count(pattern, text) {
  return text.match(pattern)?.length ?? 0;
}

// A lesson defines its terms in bold. An entry of the reference starts with its names.
function namesOf({ kind, bold, text }) {
  return kind === "reference" ? text.slice(0, 150) : bold;
}

// How much a section is about a pattern, from 0 to 1. A mention counts more in a short section,
// in a title, or among the names that the section defines.
function strength(entry, pattern) {
  const mentions =
    count(pattern, entry.text) / (0.75 + entry.text.length / 4000) +
    3 * Math.min(count(pattern, namesOf(entry)), 1) +
    5 * count(pattern, entry.section || entry.page) +
    (entry.section ? 0.5 * count(pattern, entry.page) : 0);
  return mentions / (mentions + 3);
}

// A word also matches a part of a longer name, but less well. A short word or a number does not.
function strengthsOfWord(index, word) {
  const whole = phrasePattern([word]);
  const part = /^\d+$|^..?$/.test(word) ? whole : new RegExp(wordPattern(word), "gi");
  return index.map((entry) => strength(entry, whole) || strength(entry, part) / 4);
}

// A rare word tells more than a common one, and a long word more than a short one.
function clue(text, strengths) {
  const sections = strengths.filter(Boolean).length;
  const rarity = sections && Math.log(1 + strengths.length / sections);
  return { strengths, weight: rarity * Math.min(text.length, 12) };
}

function sum(clues, valueOf) {
  return clues.reduce((total, { strengths, weight }) => total + weight * valueOf(strengths), 0);
}

// Gives the entries of `index`, the best first, and the words that no section has. A pasted message
// has words that are not in the book, so a section needs only half of what the best one has.
function rankSections(index, query) {
  const typed = wordsOf(query).slice(0, 40);
  const words = [...new Set(typed)];
  const phraseClue = (phrase) => {
    const pattern = phrasePattern(phrase);
    return clue(phrase.join(" "), index.map((entry) => strength(entry, pattern)));
  };
  const wholeWords = words.map((word) => phrasePattern([word]));
  const wordClues = words.map((word) => clue(word, strengthsOfWord(index, word)));
  // Words count more where they stand together as in the query.
  const phraseClues = typed
    .flatMap((word, i) => [2, 3].filter((n) => i + n <= typed.length).map((n) => typed.slice(i, i + n)))
    .map(phraseClue);
  // Words in quotes must stand together, if they do so anywhere.
  const quoted = [...query.matchAll(/["“”]([^"“”]+)["“”]/g)]
    .map((match) => wordsOf(match[1]))
    .filter((phrase) => phrase.length > 1)
    .map(phraseClue)
    .filter(({ weight }) => weight > 0);

  const candidates = index
    .map((entry, i) => {
      const share = sum(wordClues, (strengths) => (strengths[i] > 0 ? 1 : 0));
      const points = sum([...wordClues, ...phraseClues], (strengths) => strengths[i]);
      // The course explains a thing before it uses that thing.
      const earliness = entry.kind === "lesson" ? 1.1 - (0.6 * i) / index.length : 1;
      const inTitle = wholeWords.filter((word) => count(word, entry.section || entry.page)).length;
      const weight = weightOfKind[entry.kind] * earliness * (1 + inTitle / words.length / 2);
      return { entry, share, score: share * points * weight };
    })
    .filter(({ share }, i) => share > 0 && quoted.every(({ strengths }) => strengths[i] > 0));
  const bestShare = Math.max(...candidates.map(({ share }) => share));
  return {
    entries: candidates
      .filter(({ share }) => share >= 0.5 * bestShare)
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry),
    missing: words.filter((word, i) => wordClues[i].weight === 0),
  };
}

// The part of a text that has the most of the query. In the pieces, every second one is a match.
function excerptPieces(text, query) {
  const words = [...new Set(wordsOf(query))].sort((a, b) => b.length - a.length).slice(0, 40);
  const patterns = words.map((word) => (word.length > 3 ? wordPattern(word) : phrasePattern([word]).source));
  const anyWord = new RegExp(`(${patterns.join("|")})`, "gi");
  const matches = [...text.matchAll(anyWord)];
  const lettersNear = ({ index }) => {
    const near = matches.filter((match) => match.index >= index && match.index < index + 80);
    return [...new Set(near.map((match) => match[0].toLowerCase()))].join("").length;
  };
  const letters = matches.map(lettersNear);
  const place = matches[letters.indexOf(Math.max(...letters))]?.index ?? 0;
  const start = place < 60 ? 0 : text.lastIndexOf(" ", place - 50) + 1;
  const end = text.indexOf(" ", place + 130);
  const shown = (start > 0 ? "… " : "") + (end < 0 ? text.slice(start) : text.slice(start, end) + " …");
  return shown.split(anyWord);
}
