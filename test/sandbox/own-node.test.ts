import { expect, test } from "vitest";
import { nodeMounts } from "../../src/sandbox/own-node.js";

const shown = (path: string, libraries: string[]) =>
  nodeMounts("/lent/bin/node", { path, libraries }).map((mount) => Object.values(mount).join(" "));

test("a Node is lent with the libraries that it loaded from beside itself, and nothing else", () => {
  const libraries = [
    "linux-vdso.so.1",
    "/opt/env/bin/../lib/./libnode.so.147",
    "/opt/env/lib/node_modules/tool/addon.node",
    "/lib/x86_64-linux-gnu/libc.so.6",
  ];
  expect(shown("/opt/env/bin/node", libraries)).toEqual([
    "read /opt/env/bin/node /lent/bin/node",
    "read /opt/env/lib/libnode.so.147 /lent/lib/libnode.so.147",
  ]);
});

test("the system's libraries are there already", () => {
  expect(shown("/usr/bin/node", ["/usr/lib/libnode.so.115"])).toEqual(["read /usr/bin/node /lent/bin/node"]);
});
