import fc from "fast-check";
import { expect, it } from "vitest";
import { repositoryMap } from "../../src/codebase/repository-map.js";

it("names every file of a small repository, and only counts those of tool folders", () => {
  const paths = [".github/ci.yml", "README.md", "src/a.ts", "src/util/b.ts"];
  expect(repositoryMap(paths, 1000)).toBe("./: .github/(1) src/(2) README.md\nsrc/: util/(1) a.ts\nsrc/util/: b.ts");
});

it("fits a million files, and says how many it leaves out", () => {
  function* paths() {
    for (let file = 0; file < 1_000_000; file++) yield `services/s${file % 500}/src/file${file}.ts`;
  }
  const map = repositoryMap(paths(), 5000);
  expect(map.length).toBeLessThanOrEqual(5000);
  expect(map).toContain("services/(1000000)");
  expect(map).toContain("+476 folders");
});

it("keeps to its length and to one line a folder, whatever the names", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "b", "\n", "😀", "."), minLength: 1, maxLength: 80 });
  const paths = fc.array(fc.array(name, { minLength: 1, maxLength: 9 }).map((parts) => parts.join("/")));
  const property = fc.property(paths, fc.integer({ min: 100, max: 3000 }), (list, length) => {
    const map = repositoryMap(list, length);
    expect(map.length).toBeLessThanOrEqual(length);
    expect(map.isWellFormed()).toBe(true);
    for (const line of map.split("\n")) expect(line).toMatch(/\/:|…$/);
  });
  fc.assert(property, { seed: 3 });
});

it("shows the key definitions and the neighbours of the files in focus, however deep and small their folder", () => {
  const path = "z/a/b/c/d/e/f/cart.ts";
  const crowd = Array.from({ length: 5000 }, (_, file) => `p${file % 100}/file${file}.ts`);
  const focus = {
    files: [{ path, score: 1, why: "" }],
    outlines: [{ path, definitions: [{ name: "total", line: 12 }] }],
  };
  const map = repositoryMap([path, ...crowd, "z/a/b/c/d/e/f/tax.ts"], 1000, focus);
  expect(map).toContain(`z/a/b/c/d/e/f/: cart.ts tax.ts\n${path}: total:12`);
  expect(map.length).toBeLessThanOrEqual(1000);
});
