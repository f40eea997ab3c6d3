import { expect, it } from "vitest";
import { uploadsIn } from "../../../src/forges/github/uploads.js";
import { TOKEN } from "./fake-github.js";
import { type Call, serve } from "./loopback.js";
import { githubStage } from "./stage.js";

const linked = (number: number, nameWithOwner = "acme/shop") => ({
  number,
  title: `Issue ${number}`,
  repository: { nameWithOwner },
});

it("reads an issue's relations and mentions within its repository, as far as the server has them", async () => {
  const { tracker, world, openTicket, get } = await githubStage();
  for (const title of ["One", "Two", "Three"]) openTicket("writer", { title, body: "" });
  const body = `Like #1 and ${world.url}/acme/shop/issues/2, not acme/other#3, #4 or #999.\n\n<!-- #3 -->`;
  const id = openTicket("writer", { title: "Bug", body });
  get(id).shown = {
    parent: linked(10),
    subIssues: { nodes: [linked(11), linked(12, "acme/secret")] },
    blockedBy: { nodes: [linked(1)] },
    blocking: { nodes: [linked(13)] },
  };
  const links = async (...lacks: string[]) => {
    world.lacks = lacks;
    return (await tracker.read(id)).links.map(({ relation, id }) => `${relation} ${id.replace("acme/shop", "")}`);
  };

  const family = ["is a sub-issue of #10", "has the sub-issue #11"];
  expect(await links()).toEqual([...family, "is blocked by #1", "blocks #13", "mentions #2"]);
  expect(await links("blockedBy")).toEqual([...family, "mentions #1", "mentions #2"]);
  expect(await links("blockedBy", "subIssues")).toEqual(["mentions #1", "mentions #2"]);
});

it("downloads uploads, with the token only for a private repository and only from GitHub's own host", async () => {
  const { tracker, world, openTicket, get, calls } = await githubStage();
  const stored: Call[] = [];
  const storage = await serve((call) => ({ text: stored.push(call) ? "a trace" : "" }));
  world.web = {
    "GET /user-attachments/files/1/.*": () => ({ status: 302, headers: { location: `${storage}/signed` } }),
    "GET /user-attachments/files/2/.*": () => ({ text: "Sign in", headers: { "content-type": "text/html" } }),
    "GET /user-attachments/assets/.*": () => ({ status: 404 }),
  };
  const id = openTicket("writer", { title: "Bug", body: "" });
  const [files, image] = [`${world.url}/user-attachments/files`, `${world.url}/user-attachments/assets/0bec`];
  get(id).shown = {
    bodyHTML: `<a href="${files}/1/b%C3%BCg.log">log</a> <a href="${files}/2/sso.txt">text</a>
      <a href="${image}"><img alt="It" src="${image}"></a> <a href="${storage}/user-attachments/files/3/x.log">x</a>`,
  };

  const { attachments } = await tracker.read(id);
  expect(attachments).toMatchObject([{ name: "büg.log" }, { name: "sso.txt" }, { name: "0bec", mediaType: "image/*" }]);
  expect(await attachments[0]?.read(6)).toBeUndefined();
  const contents = await Promise.all(attachments.map(async (each) => (await each.read(7))?.toString()));
  expect(contents).toEqual(["a trace", undefined, undefined]);
  expect(calls.at(-1)?.headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(stored.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);

  world.isPrivate = false;
  expect(String(await (await tracker.read(id)).attachments[0]?.read(7))).toBe("a trace");
  expect(calls.at(-1)?.headers.authorization).toBeUndefined();
});

it.each([
  ["https://github.com", "https://private-user-images.githubusercontent.com/1/a.png?jwt=x&v=1", true],
  ["https://github.com", "https://github.com/acme/shop/files/12/a.log", true],
  ["https://git.example", "https://media.git.example/user/5/files/953b", true],
  ["https://git.example", "https://git.example/storage/user/5/files/953b", true],
  ["https://git.example", "https://user-images.githubusercontent.com/1/a.png", false],
  ["https://github.com", "https://github.com.example/user-attachments/assets/1", false],
  ["https://github.com", "https://github.com/user-attachments/files/../../acme/secret/raw/main/a.txt", false],
  ["https://github.com", "https://camo.githubusercontent.com/1/2", false],
])("on %s, %s is an upload: %s", (webUrl, address, isUpload) => {
  const found = uploadsIn(`<img src="${address.replace("&", "&amp;")}">`, webUrl);
  expect(found.map(({ url }) => url.href)).toEqual(isUpload ? [address] : []);
});
