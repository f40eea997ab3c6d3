import { fixScene, MODEL } from "./fix-scene.js";
import type { Files } from "./folders.js";
import { BUGGY_CHANGE, reviewing, SHOP } from "./scripted-review.js";

type Scene = NonNullable<Parameters<typeof fixScene>[0]> & { change?: Files };

/** A repository with a change on the branch `topic`, and a scripted reviewer, driven through the built command line. */
export async function reviewScene({ files = SHOP, change = BUGGY_CHANGE, script = reviewing(), settings }: Scene = {}) {
  const scene = await fixScene({ files, script, settings });
  scene.git("switch", "--quiet", "--create", "topic");
  const head = scene.commit(change, "Add a shipping fee");
  const review = (...args: string[]) => scene.pullwright("review", "--json", "--base", "main", ...MODEL, ...args);
  return { ...scene, head, review };
}
