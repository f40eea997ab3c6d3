import type { ReviewStage } from "../contract/review-stage.js";
import { found } from "./fake-http.js";
import { USERS } from "./fake-state.js";
import type { forgeStage } from "./stage.js";

export function gitlabReviewStage(stage: Awaited<ReturnType<typeof forgeStage>>) {
  const { project } = stage;
  const request = (number: number) => found(project.find("merge_request", number));
  const openings = (number: number) =>
    request(number).notes.filter(
      (note, _, all) => note.position && all.find(({ discussion }) => discussion === note.discussion) === note,
    );
  const at = (number: number, thread: number) => found(openings(number)[thread]);
  return {
    ...stage,
    can: { suggest: true, resolve: true, dislike: true },
    propose(by, source_branch, { body = "", inFork } = {}) {
      const fields = { source_branch, target_branch: "main", ...(inFork && { source_project_id: 78 }) };
      return project.open("merge_request", USERS[by], "A change", body, fields).iid;
    },
    threads: (number) =>
      openings(number).map(({ position, body }) => {
        const line = position?.new_line ?? 0;
        const [, above, below] = /^`{3,}suggestion:-(\d+)\+(\d+)$/m.exec(body) ?? [];
        const path = position?.new_path ?? "";
        return { path, line, body, replaces: above ? [line - Number(above), line + Number(below)] : undefined };
      }),
    react(number, thread, by, approves) {
      const others = at(number, thread).awards ?? [{ user: USERS.reviewer, name: "eyes" }];
      at(number, thread).awards = [...others, { user: USERS[by], name: approves ? "thumbsup_tone2" : "thumbsdown" }];
    },
    reviewStatus(number) {
      const head = project.branches.get(String(request(number).fields.source_branch));
      const jobs = project.pipelines.filter(({ sha }) => sha === head).flatMap(({ jobs }) => jobs);
      const job = jobs.findLast(({ name }) => name === "pullwright/review");
      return job && { state: job.status.replace("failed", "failure"), description: job.description ?? "" };
    },
    answer(number, thread, by, body) {
      const { discussion, type, position, resolved } = at(number, thread);
      project.note(request(number), USERS[by], body, { discussion, type, position, resolved });
    },
    resolve(number, thread, by) {
      const notes = request(number).notes.filter(({ discussion }) => discussion === at(number, thread).discussion);
      for (const note of notes) Object.assign(note, { resolved: true, resolved_by: USERS[by] });
    },
  } satisfies ReviewStage;
}
