import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { termsOf } from "../../src/codebase/index/terms.js";
import { kindOf, subjectOf } from "../../src/codebase/ranking/file-kind.js";
import { headingsOf } from "../../src/codebase/ranking/headings.js";
import { placesIn, resolvePlace } from "../../src/codebase/ranking/places.js";
import { readQuery } from "../../src/codebase/ranking/query.js";
import { Scanner } from "../../src/codebase/ranking/scanner.js";
import { stemOf, wordsOf } from "../../src/codebase/ranking/words.js";

const INDEX = { fileCount: 100, frequency: () => 5 };
const pieces = ["get", "HTTP", "Date", "utf8", "_", " ", ".", "/", "(", "\n", "`", "é", "😀", "表", "ies", "a.py:3"];
const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 });

describe("words", () => {
  it.each([
    ["pickle", "pickles", "pickled", "pickling"],
    ["query", "queries"],
    ["class", "classes"],
    ["map", "maps", "mapped", "mapping"],
  ])("unites the forms of %s", (...forms) => {
    expect(new Set(forms.map(stemOf)).size).toBe(1);
  });

  it("takes identifiers apart as the index does", () => {
    const name = fc.string({ unit: fc.constantFrom("get", "HTTP", "Date", "utf8", "_x2"), minLength: 1 });
    const property = fc.property(name, (text) => {
      expect(termsOf(text)).toEqual(expect.arrayContaining(wordsOf(text)));
    });
    fc.assert(property, { seed: 6 });
  });

  it("are found by the scanner exactly where stemming each would find them", () => {
    const property = fc.property(texts, texts, (ticket, file) => {
      const query = readQuery(ticket, INDEX);
      const stems = query.terms.map(({ stem }) => stem);
      const found: (string | undefined)[] = [];
      new Scanner(query).scan(file, (term) => found.push(stems[term]));
      expect(found).toEqual(wordsOf(file).flatMap((word) => (stems.includes(stemOf(word)) ? stemOf(word) : [])));
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

describe("a query", () => {
  it("tells title, prose and code apart, and drops a template", () => {
    const text = "Basket.total is wrong\r\n<!-- Search first -->\r\n### Steps\r\nThe basket\r\n```\r\nbasket\r\n```";
    const { terms, names } = readQuery(text, INDEX);
    expect(terms.find(({ stem }) => stem === "basket")).toMatchObject({ title: 1, prose: 1, code: 1 });
    expect(terms.flatMap(({ forms }) => [...forms])).toEqual(["basket", "total", "is", "wrong", "the"]);
    expect(names.get("total")).toMatchObject({ marked: true, title: 1 });
  });

  it("asks the index a bounded number of questions, however long it is", () => {
    let asked = 0;
    const words = Array.from({ length: 100_000 }, (_, index) => `w${index}`).join(" ");
    readQuery(words, { fileCount: 100, frequency: () => ++asked % 50 });
    expect(asked).toBeLessThan(2000);
  });
});

describe("places", () => {
  it.each([
    ["Python", '  File "/srv/shop/outer.py", line 1, in a\n  File "C:\\srv\\shop\\inner.py", line 2, in b'],
    ["Node", "    at b (/srv/shop/inner.js:2:1)\n    at a (file:///srv/shop/outer.js:1:1)"],
    ["Java", "\tat shop.Inner$1.b(Inner.java:2)\n\tat app//shop.Outer.a(Outer.java:1)"],
    ["Go", "shop.b()\n\t/srv/shop/inner.go:2 +0x1d\nshop.a()\n\t/srv/shop/outer.go:1 +0x2"],
  ])("finds the innermost frame of %s", (_, trace) => {
    const frames = placesIn(`Crash\n${trace}`).filter(({ depth }) => depth !== undefined);
    const byDepth = frames.toSorted((first, second) => (first.depth ?? 0) - (second.depth ?? 0));
    expect(byDepth.map(({ segments }) => segments.slice(-2).join("/"))).toEqual(["shop/inner", "shop/outer"]);
  });

  it.each([
    ["See https://example.com/acme/shop/blob/main/src/shop/cart/base.py#L12.", "src/shop/cart/base.py"],
    ["`shop.user.base.User` fails", "src/shop/user/base.py"],
    ["from shop.cart import total", "src/shop/cart/__init__.py"],
  ])("resolves %s", (text, path) => {
    const paths = ["src/shop/cart/base.py", "src/shop/user/base.py", "src/shop/cart/__init__.py"];
    expect(placesIn(text).flatMap((place) => resolvePlace(place, paths))).toEqual([{ path, certainty: 1 }]);
  });
});

it.each([
  ["a.py", "class Cart:\n    async def total(self):\n        x = 1\nLIMIT = 3\n", ["Cart", "total", "LIMIT"]],
  [
    "a.ts",
    "export class Cart {\n  total(a: B): C {\n    if (a) {\n    }\n  }\n}\nconst sum = () => 1;",
    ["Cart", "total", "sum"],
  ],
  ["a.go", "type Cart struct {\n}\nfunc (c *Cart) Total() int {\n}", ["Cart", "Total"]],
  [
    "a.c",
    "struct cart {\n\tstruct item *next;\n};\nstatic int total(struct cart *c,\n\tint n)\n{\n\tadd(c);\n}",
    ["cart", "total"],
  ],
  ["A.java", "public final class Cart {\n  public List<Item> items() throws Bad {\n  }\n}", ["Cart", "items"]],
  ["a.rs", "pub struct Cart {}\nimpl Cart {\n    pub(crate) fn total(&self) {}\n}", ["Cart", "total"]],
  ["a.sql", "CREATE TABLE IF NOT EXISTS carts (id int);", ["carts"]],
])("guesses the outline of %s", (path, text, names) => {
  expect(headingsOf(path, text).map(({ name }) => name)).toEqual(names);
});

it("knows a file's kind and a test's subject from the path", () => {
  const kinds = {
    "shop/test/client.py": "source",
    "src/test/java/Helper.java": "test",
    "cart_test.go": "test",
    "docs/cart.txt": "docs",
    "examples/cart.js": "aside",
    "vendor/cart/cart.go": "aside",
    "locale/de.po": "data",
  };
  expect(Object.keys(kinds).map(kindOf)).toEqual(Object.values(kinds));
  const tests = ["tests/test_cart.py", "cart.spec.ts", "cartTest.java", "tests/cart/tests.py"];
  expect(new Set(tests.map(subjectOf))).toEqual(new Set(["cart"]));
});
