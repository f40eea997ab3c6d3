import { expect, test } from "vitest";
import { isWithin } from "../../../src/toolchains/folders.js";
import { mavenRunnerChanges, mavenWithTestDependencies } from "../../../src/toolchains/maven/maven-files.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { projectLoader } from "../load-project.js";
import { dependency, modulePom, modules, plugin, rootPom } from "./poms.js";

const load = projectLoader();

const SHOP = {
  "pom.xml": rootPom(modules("money", "cart", "idle")),
  "money/pom.xml": modulePom("money"),
  "cart/pom.xml": modulePom("cart", dependency("shop", "money", "1")),
  "idle/pom.xml": modulePom("idle"),
  "idle/src/it/sample/pom.xml": rootPom(""),
};

test("finds a build's modules and what they use", async () => {
  const { project } = await load(SHOP);
  const affected = (path: string) => project.affectedBy([path]).map(({ folder }) => folder);
  expect(affected("money/src/main/java/Money.java")).toEqual(["money", "cart"]);
  expect(affected("pom.xml")).toEqual([".", "money", "cart", "idle"]);
  const paths = [
    "src/test/java/CartIT.java",
    "src/test/java/Carts.java",
    "src/main/java/TestMode.java",
    "src/test/resources/junit-platform.properties",
  ];
  expect(paths.map((path) => project.roleOf(`cart/${path}`))).toEqual(["test", "fixture", "source", "runner_config"]);
});

test("modules take over the root's test setting", async () => {
  const { moduleIn } = await load(SHOP, { settings: { test: "./mvnw -q -P db clean install" } });
  const { display } =
    moduleIn("cart").tests?.invocation({ files: ["cart/src/test/java/CartIT.java"] }, "/scratch/report") ?? {};
  expect(display).toBe("mvn -f ../pom.xml -pl cart -am -P db -Dtest=None -Dit.test=CartIT verify");
  expect((await load(SHOP, { settings: { test: "make test" } })).project.modules).toHaveLength(1);
});

test("a mirror replaces the built-in repository, and a POM adds no host", async () => {
  const home = temporaryFolder();
  const server = (id: string) => `<server><id>${id}</id><username>u</username><password>p</password></server>`;
  writeFiles(home, {
    ".m2/settings.xml": `<settings><servers>${server("all")}${server("team")}</servers>
<mirrors><mirror><id>all</id><mirrorOf>central</mirrorOf><url>https://mirror.example/m2</url></mirror></mirrors></settings>`,
  });
  const pom = rootPom(
    "<repositories><repository><id>team</id><url>https://team.example/m2</url></repository></repositories>",
  );
  const { moduleIn, tree } = await loadWithTree({ "pom.xml": pom }, home);
  expect(await (await moduleIn().dependencies(tree)).sources()).toEqual({
    hosts: ["mirror.example"],
    credentials: ["mirror", "team"].map((name) => ({
      url: `https://${name}.example/m2`,
      authorization: `Basic ${btoa("u:p")}`,
    })),
  });
});

async function loadWithTree(files: Record<string, string>, home: string) {
  const entries = new Map(Object.keys(files).map((path) => [path, { path, mode: "100644" as const, blob: path }]));
  const tree = {
    id: "tree",
    entries: async () => entries,
    pathsNamed: async (name: string) => [...entries.keys()].filter((path) => `/${path}`.endsWith(`/${name}`)),
    pathsIn: async (folder: string) => [...entries.keys()].filter((path) => isWithin(folder, path)),
    read: async (path: string) => Buffer.from(files[path] ?? ""),
  };
  return { tree, ...(await load(files, { variables: { ...process.env, HOME: home } })) };
}

const build = (plugins: string) => `<build><plugins>${plugins}</plugins></build>`;

test.each([
  ["skips tests", "<properties><maven.test.skip>true</maven.test.skip></properties>", 1],
  [
    "excludes tests",
    build(plugin("surefire", "<configuration><excludes><exclude>A</exclude></excludes></configuration>")),
    1,
  ],
  ["moves the tests", "<build><testSourceDirectory>none</testSourceDirectory></build>", 1],
  ["pins Surefire", build(plugin("surefire", "<version>3.2.5</version>")), 0],
  ["adds a dependency", `<dependencies>${dependency("a", "b", "1")}</dependencies>`, 0],
])("judges a POM that %s", (_, added, count) => {
  expect(mavenRunnerChanges("pom.xml", rootPom(""), rootPom(added))).toHaveLength(count);
});

test("names a removed module and any edit in .mvn", () => {
  expect(mavenRunnerChanges("pom.xml", rootPom(modules("a", "b")), rootPom(modules("a")))).toEqual([
    "removes the module b",
  ]);
  expect(mavenRunnerChanges(".mvn/maven.config", undefined, "-DskipTests")).toHaveLength(1);
});

test("takes over test dependencies with their new properties, and nothing else", () => {
  const library = (version: string) => dependency("a", "library", version);
  const asserts = dependency("a", "asserts", "${asserts}", "test");
  const before = rootPom(`<dependencies>${library("1")}</dependencies>`);
  const after = rootPom(
    `<properties><asserts>3</asserts><skipTests>true</skipTests></properties><dependencies>${library("2")}${asserts}</dependencies>`,
  );
  expect(mavenWithTestDependencies("pom.xml", before, after)).toBe(
    rootPom(`<dependencies>${library("1")}${asserts}</dependencies><properties><asserts>3</asserts></properties>`),
  );
});
