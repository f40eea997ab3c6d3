import type { Argument, Command, Option } from "commander";
import type { Field, Fields } from "./field.js";

/** A flag's parser has no schema, so its limits are found by trying these. */
const TRIED = [
  ...["0", "1", "16", "64", "100", "1000", "65535", "100000", "999999999", "2.50", "$2.50", "a,b"],
  ...["2026-01-31", "2026-01-31T09:00:00Z", "2026-01-31T09:00:00+01:00", "f".repeat(64)],
];

/** A command with its arguments and flags, and those below it. Arguments are known by their place. */
export function commandFields(command: Command, name = command.name()): Fields {
  const flagOf = (attribute: string) =>
    command.options.find((option) => option.attributeName() === attribute)?.long ?? `--${attribute}`;
  const fields: Fields = { [name]: {} };
  for (const [index, argument] of command.registeredArguments.entries()) {
    fields[`${name} <${index + 1}>`] = { ...limitsOf(argument), required: argument.required || undefined };
  }
  for (const option of command.options) {
    const { conflictsWith } = option as Option & { conflictsWith: string[] };
    const field: Field = {
      ...(option.required || option.optional ? limitsOf(option) : { types: ["switch"] }),
      required: option.mandatory || undefined,
      excludes:
        conflictsWith.length > 0 ? conflictsWith.map((other) => `${ownerOf(other)} ${flagOf(other)}`) : undefined,
    };
    for (const flag of [option.long, option.short, option.envVar && `$${option.envVar}`]) {
      if (flag) fields[`${name} ${flag}`] = field;
    }
  }
  return Object.assign(fields, ...command.commands.map((inner) => commandFields(inner, `${name} ${inner.name()}`)));

  function ownerOf(attribute: string): string {
    return command.options.some((option) => option.attributeName() === attribute) ? name : "pullwright";
  }
}

function limitsOf({ argChoices, parseArg, variadic, defaultValue }: Argument | Option): Field {
  const takes = (text: string) => {
    try {
      parseArg?.(text, undefined);
      return true;
    } catch {
      return false;
    }
  };
  return {
    types: variadic ? ["value", "values"] : ["value"],
    values: argChoices ?? (TRIED.every(takes) ? undefined : TRIED.filter(takes)),
    default: defaultValue,
  };
}
