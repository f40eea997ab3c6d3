import { expect, test } from "vitest";
import { RemoteError, type RemoteFailure } from "../../src/domain/remote-error.js";
import { listEach } from "../../src/forges/forge-issues.js";

const PLACES = ["first", "bad", "last"];
const failingWith = (failure: RemoteFailure) => async (place: string) => {
  if (place === "bad") throw new RemoteError(failure, "No.");
  return [`${place}#1`];
};

test("a repository that is gone is reported, and the others' tickets are still listed", async () => {
  const refusals: Error[] = [];
  const listed = await listEach(PLACES, failingWith("not_found"), (error) => refusals.push(error));
  expect(listed).toEqual(["first#1", "last#1"]);
  expect(refusals).toMatchObject([{ failure: "not_found" }]);
  await expect(listEach(PLACES, failingWith("not_found"))).rejects.toThrow("No.");
});

test.each(["unavailable", "rate_limited", "unauthorized"] as const)("%s ends the listing", async (failure) => {
  await expect(listEach(PLACES, failingWith(failure), () => {})).rejects.toMatchObject({ failure });
});
