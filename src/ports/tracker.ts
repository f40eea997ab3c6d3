import type { Diagnosis } from "../domain/diagnosis.js";
import type { Account, Discussion } from "./discussion.js";

/** The label or assignment that gives a ticket to the agent. */
export interface Trigger {
  /** Differs each time that the ticket is given anew. */
  readonly id: string;
  readonly by: Account;
  readonly at: number;
}

export interface Attachment {
  readonly name: string;
  readonly mediaType: string;
  /** When it was attached, if that is no edit of the ticket's body. */
  readonly createdAt?: number;
  /** Undefined if it is larger than `maxBytes`. Credentials go only to the tracker's own host. */
  read(maxBytes: number): Promise<Uint8Array | undefined>;
}

export interface TrackedTicket {
  /** `acme/shop#12` on a forge, `SHOP-12` elsewhere. */
  readonly id: string;
  readonly url: string;
  readonly title: string;
  /** Markdown, whatever the service stores. */
  readonly body: string;
  readonly open: boolean;
  readonly author: Account;
  /** Hidden from some who can see its repository. */
  readonly confidential?: boolean;
  /** From a field of their own, where the tracker has one. */
  readonly acceptanceCriteria: readonly string[];
  /** Where the change belongs: a forge's name in the settings, and a repository's path on it. */
  readonly repository?: { readonly forge: string; readonly path: string };
  /** The latest one, while the label or the assignment still stands. */
  readonly trigger?: Trigger;
  /** The latest change to the title or body. Where the service cannot tell, the latest time that one may have happened. */
  readonly lastEdit?: {
    readonly at: number;
    readonly by?: Account;
    /** Where no editor is named: the one person who can have made the edit without the right to steer. */
    readonly presumedBy?: Account;
  };
  readonly links: readonly { readonly id: string; readonly title: string; readonly relation: string }[];
  readonly attachments: readonly Attachment[];
}

export type TicketProgress = "started" | "in_review" | "done";

/** A source of tickets. Every failure is a `RemoteError`. */
export interface Tracker {
  /** Its name in the settings. A forge's own issues have the forge's name. */
  readonly name: string;
  /** The account that the agent acts as. */
  self(): Promise<Account>;
  /** The id of the ticket that a URL or key names, if it belongs to this tracker. Makes no request. */
  locate(urlOrKey: string): string | undefined;
  read(id: string): Promise<TrackedTicket>;
  /**
   * The open tickets that carry the label or are assigned to the agent. `updatedAt` lets a poller skip the unchanged.
   * With `onRefusal`, a repository that is gone or has no issues is passed over.
   */
  waiting(onRefusal?: (error: Error) => void): Promise<readonly { readonly id: string; readonly updatedAt: number }[]>;
  discussion(id: string): Discussion;
  /** Whether this person may start or steer work on the ticket. On a forge that is write access to its repository. */
  maySteer(id: string, account: Account): Promise<boolean>;
  /** Moves the ticket to the status that the settings give for `progress`, if they give one and it can be reached. */
  move(id: string, progress: TicketProgress): Promise<void>;
  /** For a tracker of its own: whether the account can see each project in the settings, and work in it. */
  diagnoseProjects?(): Promise<readonly Diagnosis[]>;
  /** The line by which a pull request on `repository` links the ticket, and closes it on merge where the forge can. */
  linkLine(ticket: Pick<TrackedTicket, "id" | "url">): string;
}
