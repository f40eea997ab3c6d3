import { type Context, Hono } from "hono";
import { found, onlyKnown, paged, refuse, within } from "./fake-http.js";
import { type FakeProject, type Item, type Note, PATH, PROJECT_ID, USERS } from "./fake-state.js";

const TEXT_LIMIT = 1_000_000;
const ITEM = "/:kind{issues|merge_requests}/:iid";
const { agent } = USERS;

/** Issues, merge requests and their notes. */
export function itemRoutes(project: FakeProject) {
  const itemOf = (c: Context) =>
    found(project.find(c.req.param("kind") === "issues" ? "issue" : "merge_request", Number(c.req.param("iid"))));
  const ofKind = (kind: Item["kind"]) => project.items.filter((item) => item.kind === kind).reverse();
  const showNote = ({ discussion: _, awards: _awards, ...note }: Note) => note;
  const noteOf = (c: Context) => found(itemOf(c).notes.find(({ id }) => id === Number(c.req.param("id"))));
  const diffRefs = ({ source_branch }: Item["fields"]) => ({
    base_sha: project.branches.get("main"),
    start_sha: project.branches.get("main"),
    head_sha: project.branches.get(String(source_branch)),
  });
  const noteText = async (c: Context) => within(TEXT_LIMIT, onlyKnown(await c.req.json(), "body").body);

  function show({ kind, notes: _notes, labelEvents: _events, fields, ...item }: Item) {
    const common = { ...item, project_id: PROJECT_ID, web_url: `${project.url}/${PATH}/-/${kind}s/${item.iid}` };
    if (kind === "issue") return { ...common, confidential: false, ...fields };
    return {
      ...common,
      draft: /^(draft:|\[draft\]|\(draft\))/i.test(item.title),
      source_project_id: PROJECT_ID,
      target_project_id: PROJECT_ID,
      sha: project.branches.get(String(fields.source_branch)),
      diff_refs: diffRefs(fields),
      merge_status: project.hasConflicts ? "cannot_be_merged" : "can_be_merged",
      has_conflicts: project.hasConflicts,
      reviewers: [],
      head_pipeline: null,
      ...{ closed_at: null, closed_by: null, merged_at: null, merge_user: null },
      ...{ merge_commit_sha: null, squash_commit_sha: null },
      ...fields,
    };
  }

  return new Hono()
    .get("/issues", (c) => {
      const { state, labels, assignee_id } = onlyKnown(c.req.query(), "state labels assignee_id");
      const issues = ofKind("issue")
        .filter((item) => !state || item.state === state)
        .filter((item) => !labels || labels.split(",").every((label) => item.labels.includes(label)))
        .filter((item) => !assignee_id || item.assignees.some(({ id }) => id === Number(assignee_id)));
      return paged(c, issues.map(show));
    })
    .get("/merge_requests", (c) => {
      const { state = "all", source_branch } = onlyKnown(c.req.query(), "state source_branch");
      const requests = ofKind("merge_request").filter(
        ({ fields }) => !source_branch || fields.source_branch === source_branch,
      );
      return paged(c, requests.filter((item) => state === "all" || item.state === state).map(show));
    })
    .post("/merge_requests", async (c) => {
      const { title, description, ...fields } = onlyKnown(
        await c.req.json(),
        "title description source_branch target_branch",
      );
      const open = ofKind("merge_request").find(
        (item) =>
          item.state === "opened" &&
          !item.fields.source_project_id &&
          item.fields.source_branch === fields.source_branch,
      );
      if (open) refuse(409, [`Another open merge request already exists for this source branch: !${open.iid}`]);
      if ([...title].length > 255) refuse(400, { title: ["is too long (maximum is 255 characters)"] });
      const item = project.open("merge_request", agent, title, within(TEXT_LIMIT, description), fields);
      // The diff and the check for conflicts come later.
      return c.json({ ...show(item), sha: null, diff_refs: null, merge_status: "checking", has_conflicts: false }, 201);
    })
    .get(ITEM, (c) => c.json(show(itemOf(c))))
    .put(ITEM, async (c) => {
      const item = itemOf(c);
      const change = onlyKnown(await c.req.json(), "title description add_labels remove_labels reviewer_ids");
      if (change.title?.length > 255) refuse(400, { title: ["is too long (maximum is 255 characters)"] });
      item.title = change.title ?? item.title;
      if (change.description)
        item.description = project.runQuickActions(item, agent, within(TEXT_LIMIT, change.description));
      for (const label of change.add_labels?.split(",") ?? []) project.label(item, agent, label, true);
      for (const label of change.remove_labels?.split(",") ?? []) project.label(item, agent, label, false);
      if (change.reviewer_ids)
        item.fields.reviewers = Object.values(USERS).filter(({ id }) => change.reviewer_ids.includes(id));
      return c.json(show(item));
    })
    .get(`${ITEM}/resource_label_events`, (c) => paged(c, itemOf(c).labelEvents))
    .get(`${ITEM}/links`, (c) => {
      const links = (itemOf(c).fields.links ?? []) as number[];
      return c.json(links.map((iid) => ({ ...show(found(project.find("issue", iid))), link_type: "is_blocked_by" })));
    })
    .get(`${ITEM}/notes`, (c) => {
      const notes = itemOf(c).notes.map(showNote);
      return paged(c, onlyKnown(c.req.query(), "sort order_by").sort === "asc" ? notes : notes.reverse());
    })
    .post(`${ITEM}/notes`, async (c) => c.json(showNote(project.note(itemOf(c), agent, await noteText(c))), 201))
    .get(`${ITEM}/notes/:id/award_emoji`, (c) => paged(c, noteOf(c).awards ?? []))
    .on("PUT", [`${ITEM}/notes/:id`, `${ITEM}/discussions/:discussion/notes/:id`], async (c) => {
      const note = noteOf(c);
      if (note.author !== agent) refuse(403, "403 Forbidden");
      note.body = project.runQuickActions(itemOf(c), agent, await noteText(c));
      note.updated_at = project.now();
      return c.json(showNote(note));
    })
    .get(`${ITEM}/discussions`, (c) => {
      const { notes } = itemOf(c);
      const discussions = [...new Set(notes.map(({ discussion }) => discussion))].map((id) => {
        const own = notes.filter(({ discussion }) => discussion === id);
        return { id, individual_note: own[0]?.type === null, notes: own.map(showNote) };
      });
      return paged(c, discussions);
    })
    .post(`${ITEM}/discussions`, async (c) => {
      const { body, position } = onlyKnown(await c.req.json(), "body position");
      onlyKnown(position, "position_type base_sha start_sha head_sha old_path new_path old_line new_line");
      const required = { ...diffRefs(itemOf(c).fields), position_type: "text" };
      const isWhole = position.old_path && Object.entries(required).every(([name, value]) => position[name] === value);
      if (!isWhole || !project.shows(position.new_path, position.new_line)) refuse(400, "line_code can't be blank");
      const note = project.note(itemOf(c), agent, body, { type: "DiffNote", position, resolved: false });
      return c.json({ id: note.discussion, notes: [showNote(note)] }, 201);
    })
    .put(`${ITEM}/discussions/:id`, async (c) => {
      const { resolved } = onlyKnown(await c.req.json(), "resolved");
      const notes = itemOf(c).notes.filter(({ discussion }) => discussion === c.req.param("id"));
      for (const note of notes) Object.assign(note, { resolved, resolved_by: agent });
      return c.json({ id: found(notes[0]).discussion, notes: notes.map(showNote) });
    })
    .post(`${ITEM}/discussions/:id/notes`, async (c) => {
      const first = found(itemOf(c).notes.find(({ discussion }) => discussion === c.req.param("id")));
      if (first.system) refuse(400, "Discussion can not be replied to.");
      // A reply turns a lone comment into a thread.
      first.type ??= "DiscussionNote";
      first.resolved ??= false;
      const { discussion, type, position, resolved } = first;
      return c.json(
        showNote(project.note(itemOf(c), agent, await noteText(c), { discussion, type, position, resolved })),
        201,
      );
    });
}
