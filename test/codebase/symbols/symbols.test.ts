import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { Codebase } from "../../../src/codebase/codebase.js";
import type { Capped, LocatedDefinition } from "../../../src/codebase/symbols/symbols.js";
import type { Repository } from "../../../src/ports/git.js";
import { makeFolder, removeFolder } from "../../support/folders.js";
import { createParts } from "../../support/parts.js";
import { createRepository } from "../../support/repositories.js";
import { SHOP } from "./shop.js";

const folder = makeFolder();
const { git, codebases } = createParts(join(folder, "home"));
let repository: Repository;
let shop: Codebase;

beforeAll(async () => {
  repository = await git.open(createRepository(SHOP, { folder: join(folder, "shop") }).folder);
  shop = await codebases.open({ repository, commit: (await repository.pin()).commit });
});
afterAll(async () => {
  await codebases.close();
  await repository.close();
  removeFolder(folder);
});

const places = async (found: Promise<Capped<{ path: string; line: number }>>) =>
  (await found).items.map(({ path, line }) => `${path}:${line}`);

async function definition(name: string, path?: string): Promise<LocatedDefinition> {
  const found = (await shop.symbols.definitionsOf(name, 9)).items.find((item) => !path || item.path === path);
  if (!found) throw new Error(`${name} is not defined`);
  return found;
}

const IMPORTS = {
  "web/src/cart/index.ts": ["money/src/Money.ts", "money/src/round.ts"],
  "web/src/page.tsx": ["money/src/Money.ts", "money/src/format.ts", "web/src/cart/index.ts"],
  "web/src/other.js": ["money/src/format.ts"],
  "web/src/loop-a.js": ["web/src/loop-b.js"],
  "api/src/api/orders.py": ["api/src/api/__init__.py", "api/src/api/tax.py"],
  "api/tests/test_orders.py": ["api/src/api/__init__.py", "api/src/api/orders.py"],
  "jobs/nightly.py": ["api/src/api/__init__.py", "api/src/api/tax.py"],
  "cli/main.go": ["cli/help.go", "cli/flags/parse.go"],
  "jvm/src/main/java/shop/Till.java": ["jvm/src/main/java/shop/pay/Card.java", "jvm/src/main/java/shop/tax/Rate.java"],
  "jvm/src/test/java/shop/TillTest.java": ["jvm/src/main/java/shop/Till.java"],
  "rs/src/stock/shelf.rs": ["rs/src/stock/mod.rs"],
  "rs/tests/all.rs": ["rs/src/lib.rs", "rs/src/stock/shelf.rs"],
  "native/src/scale.c": ["native/include/shop/scale.h", "native/src/units.h"],
  "gem/lib/shop.rb": ["gem/lib/shop/basket.rb", "gem/lib/version.rb"],
  "net/App/Checkout.cs": ["net/Pay/Wallet.cs", "net/Receipt.cs"],
  "infra/main.tf": ["infra/network/main.tf"],
};

it.each(Object.entries(IMPORTS))("resolves the imports of %s", async (path, imports) => {
  expect(await shop.symbols.importsOf(path)).toEqual(imports);
});

it("finds as a file's dependants exactly those that import it", async () => {
  const paths = Object.keys(SHOP).sort();
  const imports = await Promise.all(paths.map((path) => shop.symbols.importsOf(path)));
  for (const path of paths) {
    const { items } = await shop.symbols.dependantsOf(path, 50);
    expect(items.toSorted(), path).toEqual(paths.filter((_, index) => imports[index]?.includes(path)));
  }
});

it("finds definitions by plain and qualified names, and says when there are more", async () => {
  const { definitionsOf } = shop.symbols;
  expect(await places(definitionsOf("round", 9))).toEqual(["money/src/round.ts:1", "web/src/other.js:2"]);
  expect((await definitionsOf("round", 1)).partial).toBe(true);
  expect(await places(definitionsOf("Cart.total", 9))).toEqual(["web/src/cart/index.ts:3"]);
  expect(await places(definitionsOf("tax.rate", 9))).toEqual(["api/src/api/tax.py:1"]);
  expect(await places(definitionsOf("var.zone", 9))).toHaveLength(2);
  for (const odd of ["", ".", "ROUND", "(*", "Other.total", "\\"])
    expect(await places(definitionsOf(odd, 9))).toEqual([]);
});

it("tells the callers of a function from those of its namesake", async () => {
  const { callersOf } = shop.symbols;
  expect((await callersOf(await definition("round"), 9)).items).toMatchObject([
    { path: "web/src/cart/index.ts", line: 4, text: "return round(this.size());", within: { name: "total" } },
  ]);
  expect(await places(callersOf(await definition("round", "web/src/other.js"), 9))).toEqual(["web/src/other.js:3"]);
  expect(await places(callersOf(await definition("weigh"), 9))).toEqual(["native/src/till.cpp:2"]);
  expect(await places(callersOf(await definition("zone", "infra/main.tf"), 9))).toEqual(["infra/main.tf:4"]);
});

it("lists the product's callers and uses before those of tests, which would fill the list", async () => {
  const file = (path: string, text: string) => ({ path, mode: "100644", content: Buffer.from(text) }) as const;
  const { symbols } = shop.withChanges([
    file("ip/a_test.go", `package ip\nfunc TestPeer() {\n${"peerOf()\n".repeat(5)}}\n`),
    file("ip/find.go", "package ip\nfunc peerOf() {}\n"),
    file("ip/log.go", "package ip\nfunc log() { peerOf() }\n"),
  ]);
  const [peerOf] = (await symbols.definitionsOf("peerOf", 1)).items as [LocatedDefinition];
  expect(await places(symbols.callersOf(peerOf, 2))).toEqual(["ip/log.go:2", "ip/a_test.go:3"]);
  expect(await places(symbols.referencesTo("peerOf", 2))).toEqual(["ip/find.go:2", "ip/log.go:2"]);
});

it("takes a definition in the source before its copy in a bundle", async () => {
  const content = Buffer.from("function round() {}\nround(round(1));\n");
  const { symbols } = shop.withChanges([{ path: "dist/round.js", mode: "100644", content }]);
  expect((await places(symbols.definitionsOf("round", 9))).at(-1)).toBe("dist/round.js:1");
});

it("tells Terraform's blocks of one name apart by their type, and follows an output to its callers", async () => {
  const file = (path: string, text: string) => ({ path, mode: "100644", content: Buffer.from(text) }) as const;
  const block = (type: string, value: string) => `resource "${type}" "this" {\n  of = ${value}\n}\n`;
  const { symbols } = shop.withChanges([
    file(
      "infra/store.tf",
      block("bucket", "module.net.id") + block("acl", "bucket.this.id") + block("log", "acl.this"),
    ),
    file("infra/network/outputs.tf", 'output "id" {\n  value = 1\n}\n'),
    file("other/main.tf", block("bucket", "module.net.id")),
  ]);
  const named = async (name: string) => (await symbols.definitionsOf(name, 1)).items[0] as LocatedDefinition;
  expect(await places(symbols.callersOf(await named("acl.this"), 9))).toEqual(["infra/store.tf:8"]);
  expect(await places(symbols.calleesOf(await named("acl.this"), 9))).toEqual(["infra/store.tf:1"]);
  expect(await places(symbols.callersOf(await named("output.id"), 9))).toEqual(["infra/store.tf:2"]);
});

it("finds callees in the file, in its imports and elsewhere", async () => {
  const callees = async (name: string) => places(shop.symbols.calleesOf(await definition(name), 9));
  expect(await callees("total")).toEqual(["money/src/round.ts:1", "web/src/cart/index.ts:6"]);
  expect(await callees("ring")).toEqual(["native/src/scale.c:4"]);
  expect(await callees("recent")).toEqual(["db/schema.sql:1"]);
});

it("links languages by a table's name in any case, and by a route with any parameters", async () => {
  expect(await places(shop.symbols.callersOf(await definition("purchases"), 9))).toEqual([
    "api/src/api/orders.py:5",
    "db/schema.sql:2",
  ]);
  expect(await places(shop.symbols.referencesTo("/orders/:id/lines", 9))).toEqual([
    "api/src/api/orders.py:3",
    "web/src/other.js:3",
  ]);
});

it("sees a run's edits, and leaves the commit's answers alone", async () => {
  const file = (path: string, text: string) => ({ path, mode: "100644", content: Buffer.from(text) }) as const;
  const { symbols } = shop.withChanges([
    { path: "cli/help.go", deleted: true },
    file("cli/usage.go", "package main\n\nfunc usage() {}\n"),
    file("web/src/missing.ts", "export function found() {}\n"),
  ]);

  expect(await places(symbols.definitionsOf("usage", 9))).toEqual(["cli/usage.go:3"]);
  expect(await symbols.importsOf("cli/main.go")).toEqual(["cli/usage.go", "cli/flags/parse.go"]);
  expect((await symbols.dependantsOf("web/src/missing.ts", 9)).items).toEqual(["web/src/loop-a.js"]);
  expect(await places(shop.symbols.definitionsOf("usage", 9))).toEqual(["cli/help.go:2"]);
});
