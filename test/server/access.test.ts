import { describe, expect, test } from "vitest";
import { createAccess } from "../../src/app/requests/access.js";

describe("with no tokens", () => {
  const identify = createAccess({ host: "127.0.0.1", tokens: {} }, {}, "dana");

  test.each([
    { host: "127.0.0.1:7855" },
    { host: "LOCALHOST:9000" },
    { host: "[::1]:7855" },
    { host: "localhost:7855", origin: "http://localhost:7855", "sec-fetch-site": "same-origin" },
  ])("this machine's own programs and pages are the local user: %j", (headers) => {
    expect(identify(headers)).toEqual({ name: "dana", role: "operator" });
  });

  test.each([
    {},
    { host: "shop.example:7855" },
    { host: "127.0.0.1.shop.example" },
    { host: "localhost.shop.example" },
    { host: "localhost:7855", origin: "https://shop.example" },
    { host: "localhost:7855", origin: "http://localhost:3000" },
    { host: "localhost:7855", origin: "null" },
    { host: "localhost:7855", "sec-fetch-site": "cross-site" },
    { host: "localhost:7855", "sec-fetch-site": "same-site" },
    { host: "127.0.0.1:7855", "x-forwarded-for": "192.0.2.1" },
  ])("any other is refused: %j", (headers) => {
    expect(() => identify(headers)).toThrow(expect.objectContaining({ status: 403 }));
  });

  test.each(["0.0.0.0", "::", "192.0.2.1", "shop.example", "127.example"])("%s is no address to listen on", (host) => {
    expect(() => createAccess({ host, tokens: {} }, {}, "dana")).toThrow(/Without tokens/);
  });
});

describe("with tokens", () => {
  const tokens = { ci: { variable: "CI", role: "operator" }, wall: { variable: "WALL", role: "viewer" } } as const;
  const variables = { CI: "c".repeat(32), WALL: `${"w".repeat(32)}\n` };
  const accessWith = (changed = {}) => createAccess({ host: "0.0.0.0", tokens }, { ...variables, ...changed }, "dana");

  test("a token gives its name and role", () => {
    expect(accessWith()({ authorization: `Bearer ${variables.CI}` })).toEqual({ name: "ci", role: "operator" });
    expect(accessWith()({ authorization: `bearer ${"w".repeat(32)}` })).toEqual({ name: "wall", role: "viewer" });
  });

  test.each([undefined, "Bearer ", `Bearer ${"c".repeat(31)}`, `Basic ${variables.CI}`, variables.CI])(
    "loopback is no excuse for %j",
    (authorization) => {
      expect(() => accessWith()({ host: "localhost", authorization })).toThrow(
        expect.objectContaining({ status: 401 }),
      );
    },
  );

  test.each([
    [undefined, /wall is not set/],
    ["short", /fewer than 16/],
    ["with a space in the middle", /a space/],
    [variables.CI, /same as that of ci/],
  ])("the token %j stops the start", (WALL, cause) => {
    expect(() => accessWith({ WALL })).toThrow(cause);
  });
});
