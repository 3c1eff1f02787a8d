// Finds the sections that best answer a query. It uses nothing of a browser, so a test can run it.
"use strict";

// A reader most often wants the lesson that explains a thing.
const weightOfKind = { lesson: 1.3, manual: 1, exercise: 0.7, library: 0.5 };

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

// How much a section is about a pattern, from 0 to 1. A long section needs more mentions.
function strength(entry, pattern) {
  const mentions =
    count(pattern, entry.text) / (0.5 + entry.text.length / 2000) +
    5 * count(pattern, entry.section || entry.page) +
    3 * Math.min(count(pattern, entry.bold), 1) +
    (entry.section ? 0.5 * count(pattern, entry.page) : 0);
  return mentions / (mentions + 2);
}

// A word also matches a part of a longer name, but less well. A short word or a number does not.
function strengthsOfWord(index, word) {
  const whole = phrasePattern([word]);
  const part = /^\d+$|^..?$/.test(word) ? whole : new RegExp(wordPattern(word), "gi");
  return index.map((entry) => strength(entry, whole) || strength(entry, part) / 4);
}

// A rare word tells more than a common one.
function clue(strengths) {
  const sections = strengths.filter(Boolean).length;
  return { strengths, weight: sections && Math.log(1 + strengths.length / sections) };
}

function sum(clues, valueOf) {
  return clues.reduce((total, { strengths, weight }) => total + weight * valueOf(strengths), 0);
}

// Gives the entries of `index`, the best first, and the words that no section has. A pasted message
// has words that are not in the book, so a section needs only most of what the best one has.
function rankSections(index, query) {
  const typed = wordsOf(query).slice(0, 40);
  const words = [...new Set(typed)];
  const phraseClue = (phrase) => {
    const pattern = phrasePattern(phrase);
    return clue(index.map((entry) => strength(entry, pattern)));
  };
  const wordClues = words.map((word) => clue(strengthsOfWord(index, word)));
  const pairClues = typed.slice(1).map((word, i) => phraseClue([typed[i], word]));
  // Words in quotes must stand together, if they do so anywhere.
  const quoted = [...query.matchAll(/["“”]([^"“”]+)["“”]/g)]
    .map((match) => wordsOf(match[1]))
    .filter((phrase) => phrase.length > 1)
    .map(phraseClue)
    .filter(({ weight }) => weight > 0);

  const candidates = index
    .map((entry, i) => {
      const share = sum(wordClues, (strengths) => (strengths[i] > 0 ? 1 : 0));
      const points = sum([...wordClues, ...pairClues], (strengths) => strengths[i]);
      return { entry, share, score: share * points * weightOfKind[entry.kind] };
    })
    .filter(({ share }, i) => share > 0 && quoted.every(({ strengths }) => strengths[i] > 0));
  const bestShare = Math.max(...candidates.map(({ share }) => share));
  return {
    entries: candidates
      .filter(({ share }) => share >= 0.6 * bestShare)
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
