/** A bug in one function. Its repository also has a sound function, and one passing test. */
interface TinyTask {
  readonly id: string;
  readonly language: "javascript" | "python";
  readonly title: string;
  readonly body: string;
  readonly source: string;
  /** The person's fix, as a replacement in `source`. */
  readonly fix: readonly [string, string];
  /** Calls and what they must give. The repository tests the first; the hidden tests go beyond the ticket's example. */
  readonly cases: readonly (readonly [string, string])[];
}

export const TINY_TASKS: readonly TinyTask[] = [
  {
    id: "range",
    language: "javascript",
    title: "sumTo leaves out the last number",
    body: "sumTo(4) returns 6. It should return 10, the sum of 1 to 4.",
    source:
      "export function sumTo(n) {\n  let sum = 0;\n  for (let i = 1; i < n; i++) sum += i;\n  return sum;\n}\n\nexport function double(n) {\n  return 2 * n;\n}\n",
    fix: ["i < n", "i <= n"],
    cases: [
      ["sumTo(0)", "0"],
      ["sumTo(4)", "10"],
      ["sumTo(1)", "1"],
      ["sumTo(10)", "55"],
    ],
  },
  {
    id: "stats",
    language: "javascript",
    title: "average of an empty list is NaN",
    body: "average([]) returns NaN. It should return 0.",
    source:
      "export function average(values) {\n  return values.reduce((a, b) => a + b, 0) / values.length;\n}\n\nexport function count(values) {\n  return values.length;\n}\n",
    fix: ["  return values.reduce", "  if (values.length === 0) return 0;\n  return values.reduce"],
    cases: [
      ["average([2, 4])", "3"],
      ["average([])", "0"],
      ["average([5])", "5"],
    ],
  },
  {
    id: "order",
    language: "javascript",
    title: "ascending sorts numbers as text",
    body: "ascending([10, 9, 1]) returns [1, 10, 9]. It should return [1, 9, 10].",
    source:
      "export function ascending(numbers) {\n  return [...numbers].sort();\n}\n\nexport function reversed(items) {\n  return [...items].reverse();\n}\n",
    fix: ["sort()", "sort((a, b) => a - b)"],
    cases: [
      ["ascending([2, 1])", "[1, 2]"],
      ["ascending([10, 9, 1])", "[1, 9, 10]"],
      ["ascending([-1, -20])", "[-20, -1]"],
    ],
  },
  {
    id: "slug",
    language: "javascript",
    title: "slugify replaces only the first space",
    body: 'slugify("One Two Three") returns "one-two three". It should return "one-two-three".',
    source:
      'export function slugify(title) {\n  return title.toLowerCase().replace(" ", "-");\n}\n\nexport function shout(text) {\n  return text.toUpperCase();\n}\n',
    fix: ["replace(", "replaceAll("],
    cases: [
      ['slugify("Hi There")', '"hi-there"'],
      ['slugify("One Two Three")', '"one-two-three"'],
      ['slugify("a b c d")', '"a-b-c-d"'],
    ],
  },
  {
    id: "age",
    language: "javascript",
    title: "People who are exactly 18 are refused",
    body: "isAdult(18) returns false. It should return true.",
    source:
      "export function isAdult(age) {\n  return age > 18;\n}\n\nexport function isSenior(age) {\n  return age >= 65;\n}\n",
    fix: ["age > 18", "age >= 18"],
    cases: [
      ["isAdult(30)", "true"],
      ["isAdult(18)", "true"],
      ["isAdult(17)", "false"],
    ],
  },
  {
    id: "calendar",
    language: "javascript",
    title: "isLeapYear is wrong for centuries",
    body: "isLeapYear(1900) returns true. It should return false: a century is a leap year only if 400 divides it.",
    source:
      "export function isLeapYear(year) {\n  return year % 4 === 0;\n}\n\nexport function decade(year) {\n  return year - (year % 10);\n}\n",
    fix: ["% 4 === 0", "% 4 === 0 && (year % 100 !== 0 || year % 400 === 0)"],
    cases: [
      ["isLeapYear(2024)", "true"],
      ["isLeapYear(1900)", "false"],
      ["isLeapYear(2000)", "true"],
      ["isLeapYear(2023)", "false"],
    ],
  },
  {
    id: "clock",
    language: "javascript",
    title: "Durations lose the leading zero of their seconds",
    body: 'A track of 65 seconds is shown as "1:5" in the playlist. It should be shown as "1:05".',
    source:
      'export function formatDuration(seconds) {\n  return Math.floor(seconds / 60) + ":" + (seconds % 60);\n}\n\nexport function toSeconds(minutes) {\n  return minutes * 60;\n}\n',
    fix: ["(seconds % 60)", 'String(seconds % 60).padStart(2, "0")'],
    cases: [
      ["formatDuration(90)", '"1:30"'],
      ["formatDuration(65)", '"1:05"'],
      ["formatDuration(600)", '"10:00"'],
    ],
  },
  {
    id: "pages",
    language: "javascript",
    title: "The last, partly filled page is not counted",
    body: "With 25 items and 10 on a page, the page count is 2, so five items cannot be reached. It should be 3.",
    source:
      "export function firstIndex(page, size) {\n  return (page - 1) * size;\n}\n\nexport function pageCount(items, size) {\n  return Math.floor(items / size);\n}\n",
    fix: ["floor", "ceil"],
    cases: [
      ["pageCount(20, 10)", "2"],
      ["pageCount(25, 10)", "3"],
      ["pageCount(1, 10)", "1"],
      ["pageCount(0, 10)", "0"],
    ],
  },
  {
    id: "extremes",
    language: "python",
    title: "largest returns 0 for negative numbers",
    body: "largest([-3, -2]) returns 0. It should return -2.",
    source:
      "def largest(values):\n    best = 0\n    for value in values:\n        best = max(best, value)\n    return best\n\n\ndef first(values):\n    return values[0]\n",
    fix: ["best = 0", "best = values[0]"],
    cases: [
      ["largest([1, 5, 2])", "5"],
      ["largest([-3, -2])", "-2"],
      ["largest([-7])", "-7"],
    ],
  },
  {
    id: "words",
    language: "python",
    title: "count_words counts repeated spaces as words",
    body: 'count_words("a  b") returns 3. It should return 2.',
    source:
      'def count_words(text):\n    return len(text.split(" "))\n\n\ndef count_lines(text):\n    return len(text.splitlines())\n',
    fix: ['split(" ")', "split()"],
    cases: [
      ['count_words("one two")', "2"],
      ['count_words("a  b")', "2"],
      ['count_words(" a   b c ")', "3"],
    ],
  },
];

/** The files of a task's base, and those of the person's fix. */
export function filesOf({ id, language, source, fix, cases }: TinyTask) {
  const name = cases[0]?.[0].split("(")[0];
  const fixed = source.replace(...fix);
  if (language === "python") {
    const tests = (count: number) =>
      `import unittest\n\nfrom ${id} import ${name}\n\n\nclass Cases(unittest.TestCase):\n${cases
        .slice(0, count)
        .map(
          ([call, result], index) =>
            `    def test_case_${index + 1}(self):\n        self.assertEqual(${call}, ${result})\n`,
        )
        .join("\n")}`;
    const files = (code: string, count: number) => ({ [`${id}.py`]: code, [`test_${id}.py`]: tests(count) });
    return { base: files(source, 1), fix: files(fixed, cases.length) };
  }
  const tests = (count: number) =>
    `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { ${name} } from "../src/${id}.js";\n\n${cases
      .slice(0, count)
      .map(
        ([call, result], index) => `test("case ${index + 1}", () => {\n  assert.deepEqual(${call}, ${result});\n});\n`,
      )
      .join("\n")}`;
  const files = (code: string, count: number) => ({ [`src/${id}.js`]: code, [`test/${id}.test.js`]: tests(count) });
  const manifest = '{ "type": "module", "scripts": { "test": "node --test" } }\n';
  return { base: { "package.json": manifest, ...files(source, 1) }, fix: files(fixed, cases.length) };
}
