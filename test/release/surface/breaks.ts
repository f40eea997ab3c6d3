import { isDeepStrictEqual } from "node:util";
import type { Field, Fields, Surface } from "./field.js";

/** How today's surface would break someone who relies on the pinned one. */
export function breaksOf(pinned: Surface, today: Surface): string[] {
  const [takes = {}, gives = {}] = [pinned.takes, pinned.gives];
  return [
    ...compare(takes, today.takes, (was, now) => strictnessOf(was, now, takes)),
    ...Object.entries(today.takes ?? {}).flatMap(([name, { required }]) =>
      required && !takes[name] && hadFields(takes[name.replace(/[ .][^ .]*$/, "")])
        ? `${name} is new and required`
        : [],
    ),
    ...compare(gives, today.gives, lossesOf),
  ];
}

const hadFields = (parent?: Field): boolean => parent !== undefined && (parent.types?.includes("object") ?? true);

type Changes = (string | false | undefined)[];

function compare(pinned: Fields, today: Fields | undefined, changesOf: (was: Field, now: Field) => Changes): string[] {
  return Object.entries(pinned).flatMap(([name, was]) => {
    const now = today?.[name];
    return (now ? changesOf(was, now) : ["is gone"]).flatMap((change) => (change ? `${name} ${change}` : []));
  });
}

/** Those of `some` that `all` lacks. An absent list stands for everything. */
function beyond(some: readonly unknown[] | undefined, all: readonly unknown[] | undefined): string {
  if (!all) return "";
  const has = (item: unknown) => all.includes(item) || (item === "integer" && all.includes("number"));
  return some?.filter((item) => !has(item)).join(", ") ?? `anything but ${all.join(", ")}`;
}

function strictnessOf(was: Field, now: Field, pinned: Fields): Changes {
  const refused = beyond(was.types, now.types) || beyond(was.values, now.values);
  const excluded = beyond(now.excludes?.filter((name) => pinned[name]) ?? [], was.excludes ?? []);
  return [
    refused && `no longer takes ${refused}`,
    excluded && `no longer goes with ${excluded}`,
    now.required && !was.required && "has become required",
    now.closed && !was.closed && "now refuses unknown keys",
    (now.min ?? -Infinity) > (was.min ?? -Infinity) && `has a higher minimum, ${now.min}`,
    (now.max ?? Infinity) < (was.max ?? Infinity) && `has a lower maximum, ${now.max}`,
    now.pattern && now.pattern !== was.pattern && `must now match ${now.pattern}`,
    !keepsDefault(was.default, now.default) && `has another default, ${JSON.stringify(now.default)}`,
  ];
}

const keepsDefault = (was: unknown, now: unknown): boolean => was === undefined || isDeepStrictEqual(was, now);

function lossesOf(was: Field, now: Field): Changes {
  const [strange, dropped] = [beyond(now.types, was.types), was.values && beyond(was.values, now.values)];
  return [
    strange && `may now be ${strange}`,
    dropped && `is no longer ${dropped}`,
    was.required && !now.required && "may now be absent",
  ];
}
