export const BOT = { id: 1, login: "bot" };
export const WRITER = { id: 2, login: "writer" };

export interface Comment {
  id: number;
  body: string;
}

/** An issue or a pull request, with its fields as Gitea's API names them. */
export interface Item {
  number: number;
  title: string;
  body: string;
  state: "open" | "closed";
  user: object;
  updated_at: string;
  head?: { label: string; sha: string; repo_id: number };
  draft?: boolean;
  comments: Comment[];
  reviews: (Comment & { comments: object[] })[];
  [field: string]: unknown;
}

export interface Call {
  readonly path: string;
  readonly items: Item[];
  readonly query: URLSearchParams;
  /** The one that the route's number names. */
  readonly item: Item;
  /** The route's last number. */
  readonly id: number;
  readonly json: { title: string; body: string; head: string; labels: string[]; comments: { new_position: number }[] };
}

interface Happenings {
  openPullRequest(path: string, fields: Pick<Item, "title" | "body" | "user">, branch: string): Promise<Item>;
  onReady(path: string, pullRequest: Item): void;
  onComment(path: string, item: Item, text: string): void;
}

export const stamped = () => ({ created_at: new Date().toISOString(), updated_at: new Date().toISOString() });

const listed = ({ items, query }: Call, isPull: boolean): Item[] =>
  items.filter(({ head, state }) => Boolean(head) === isPull && ["all", state].includes(query.get("state") ?? ""));

/** The part of Gitea's API that fixes and reviews use, by method and route below a repository. CI always passes. */
export function forgeRoutes({
  openPullRequest,
  onReady,
  onComment,
}: Happenings): Record<string, (call: Call) => unknown> {
  let ids = 0;
  const written = <Fields>(fields: Fields) => ({ id: ++ids, user: BOT, ...stamped(), ...fields });
  const nothing = () => [];
  return {
    "GET ": ({ path }) => ({
      full_name: path,
      default_branch: "main",
      archived: false,
      has_pull_requests: true,
      permissions: { admin: true, push: true },
    }),
    "GET /collaborators/writer/permission": () => ({ permission: "write", user: WRITER }),
    "GET /issues": (call) => (call.query.has("labels") ? listed(call, false) : []),
    "GET /issues/N": ({ item }) => item,
    "GET /issues/N/timeline": ({ item: { labels, created_at } }) => [
      { id: 1, type: "label", body: "1", user: WRITER, label: Object(labels)[0], created_at },
    ],
    "GET /issues/N/dependencies": nothing,
    "GET /issues/N/blocks": nothing,
    "GET /issues/N/comments": ({ item }) => item.comments,
    "POST /issues/N/comments"({ path, item, json: { body } }) {
      item.comments.push(written({ body }));
      onComment(path, item, body);
      return item.comments.at(-1);
    },
    "PATCH /issues/comments/N"({ path, items, id, json: { body } }) {
      for (const item of items) {
        const comment = item.comments.find((each) => each.id === id);
        if (comment) onComment(path, item, Object.assign(comment, { body }).body);
      }
      return {};
    },
    "GET /issues/comments/N/reactions": nothing,
    "POST /issues/N/labels": ({ json }) => json.labels.map((name) => ({ id: 2, name })),
    "GET /pulls": (call) => listed(call, true),
    "GET /pulls/N": ({ item }) => item,
    "POST /pulls": ({ path, json: { title, body, head } }) => openPullRequest(path, { title, body, user: BOT }, head),
    "PATCH /pulls/N"({ path, item, json }) {
      const wasDraft = item.draft;
      Object.assign(item, json, { draft: json.title.startsWith("WIP:") });
      if (wasDraft && !item.draft) onReady(path, item);
      return item;
    },
    "GET /pulls/N/reviews": ({ item }) => item.reviews,
    "POST /pulls/N/reviews"({ item, json }) {
      const review = written({ state: "COMMENT", body: "", dismissed: false, submitted_at: stamped().created_at });
      const comments = json.comments.map((comment) =>
        written({
          ...comment,
          pull_request_review_id: review.id,
          position: comment.new_position,
          original_position: 0,
        }),
      );
      item.reviews.push({ ...review, comments, ...{ comments_count: comments.length } });
      return review;
    },
    "GET /pulls/N/reviews/N/comments": ({ item, id }) => item.reviews.find((review) => review.id === id)?.comments,
    "POST /statuses/N": () => ({}),
    "GET /commits/N/statuses": () => [{ id: 1, context: "ci", status: "success", description: "", target_url: "" }],
  };
}
