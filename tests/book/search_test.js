// What students type or paste must find the explanation. search_test.sh loads the built book first.
"use strict";

const failures = [];

function check(holds, message) {
  if (!holds) failures.push(message);
}

function found(query, index = searchIndex) {
  return rankSections(index, query).entries.map(({ address }) => address);
}

// The first result must be an explanation, and its address must start like this.
const firstResults = [
  ["cudaStreamWaitEvent()", "lessons-08-"],
  ['"pinned memory"', "lessons-05-"],
  ["“pinned memory”", "lessons-05-"],
  ["CUDA error: an illegal memory access was encountered", "docs-reference-errors.html#error-700"],
  ["context stack", "lessons-03-"],
  [
    "cuMemAlloc failed with CUDA_ERROR_INVALID_CONTEXT (201): invalid device context",
    "docs-reference-errors.html#error-201",
  ],
  [
    "/home/studenta/qzx.cu:4711: cudaErrorIllegalAddress (700): an illegal memory access was encountered",
    "docs-reference-errors.html#error-700",
  ],
];
for (const [query, start] of firstResults) {
  const [first] = rankSections(searchIndex, query).entries;
  const isRight = first?.address.startsWith(start) && ["lesson", "reference"].includes(first.kind);
  check(isRight, `${query} finds ${first?.address} first, not an explanation in ${start}`);
}

for (const query of ["cudaStreamWaitEvent()", "`cudaStreamWaitEvent`,", " CUDASTREAMWAITEVENT(); "]) {
  check(String(found(query)) === String(found("cudaStreamWaitEvent")), `${query} finds other sections`);
}

function section(address, text, more = {}) {
  return { address, kind: "lesson", page: "", section: "", bold: "", text, ...more };
}

const small = [
  section("task", "Use pinned memory.", { kind: "exercise" }),
  section("apart", "Memory that is pinned."),
  section("mention", "Use pinned memory."),
  section("definition", "Use pinned memory.", { bold: "pinned memory" }),
  section("longer", "Call cudaMemcpyAsync 2010 times."),
  section("exact", "Call cudaMemcpy in two streams."),
  section("signs", "Write f<<<1, 1>>>(*p)."),
];
const resultsInSmall = [
  ['"pinned memory"', "definition,mention,task"],
  ['"memory pinned"', "definition,apart,mention,task"],
  ["cudaMemcpy", "exact,longer"],
  ["MemcpyAs", "longer"],
  ["stream", "exact"],
  ["cudaMemcpys qzx", "exact,longer"],
  ["<<<", "signs"],
  ["(*", "signs"],
  ["201", ""],
  ['" \\ [ "', ""],
  ["固定内存", ""],
  ["", ""],
];
for (const [query, expected] of resultsInSmall) {
  const actual = String(found(query, small));
  check(actual === expected, `${query} finds [${actual}], not [${expected}]`);
}
check(String(rankSections(small, "pinned qzx").missing) === "qzx", "a missing word is not named");

const pieces = excerptPieces(`memory ${"word ".repeat(90)}pinned memory`, '"pinned memory"');
check(pieces.slice(1).join("|") === "pinned| |memory|", `the excerpt is ${pieces}`);

if (failures.length > 0) throw new Error(failures.join("\n"));
console.log("The search passed.");
