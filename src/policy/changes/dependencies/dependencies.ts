import type { ChangePolicy } from "../../../config/change-policy-settings.js";
import type { Concern } from "../../../domain/policy.js";
import { oneLine } from "../../../domain/text.js";
import type { Project } from "../../../toolchains/project.js";
import { matchesName } from "../../globs.js";
import type { Change } from "../change.js";
import { risk, settle, violation } from "../concerns.js";
import type { Declaration } from "./declaration.js";
import { type ManifestEdit, readDependencyEdits } from "./edits.js";
import { isLicenceAllowed, lookUpLicences } from "./licences.js";
import { locksOf } from "./locks.js";
import { lookAlikeOf } from "./look-alikes.js";

interface Options {
  readonly policy: ChangePolicy;
  /** Without it no registry is asked, and every licence is unknown. */
  readonly project?: Project;
  readonly accepted?: readonly Concern[];
  readonly signal?: AbortSignal;
}

/** One concern for each thing that the change would have an install fetch. Removing a package needs no leave. */
export async function dependencyConcerns(change: Change, options: Options): Promise<Concern[]> {
  const { manifests, malformed, opaque } = await readDependencyEdits(change, options.project);
  const concerns = [
    ...malformed.map(({ path, problem }) =>
      violation("dependency", `${path} cannot be read: ${problem} Correct it.`, path),
    ),
    ...opaque.map(({ path, after }) =>
      risk(
        "dependency",
        [path, after?.blob],
        `${path} changes, which can change what is installed, or from where.`,
        path,
      ),
    ),
    ...(await locksOf(change, manifests)).flatMap(({ isChanged, concern }) =>
      // One that could not be updated was accepted with a note that says so.
      isChanged || options.accepted?.some(({ key }) => key === concern.key) ? concern : [],
    ),
  ];
  for (const edit of manifests) concerns.push(...(await additionConcerns(edit, options)));
  return settle(concerns, options.accepted ?? []);
}

/** The risk of a declaration, whatever is later learnt of it. */
export function additionOf({ path, removed }: ManifestEdit, declaration: Declaration): Concern {
  const { ecosystem, name, version, fromRegistry } = declaration;
  const old = removed.find((other) => other.name === name && other.fromRegistry)?.version;
  const what = !fromRegistry
    ? `sets ${name} to \`${oneLine(version, 1000)}\`, which is not a plain package of the registry`
    : old === undefined
      ? `adds the ${ecosystem} dependency ${name} ${version}`
      : `changes the ${ecosystem} dependency ${name} from ${old} to ${version}`;
  return risk("dependency", declaration, `${path} ${what.trim()}.`, path);
}

async function additionConcerns(edit: ManifestEdit, { policy, project, accepted = [], signal }: Options) {
  const isOpen = (added: Declaration) => !accepted.some(({ key }) => key === additionOf(edit, added).key);
  const packages = edit.added.filter((added) => added.fromRegistry && isOpen(added));
  const licences = project ? await lookUpLicences(packages, { project, manifest: edit.path, signal }) : [];
  return edit.added.map((added): Concern => {
    const concern = additionOf(edit, added);
    if (!packages.includes(added)) return concern;
    const { passes, remarks } = vet(added, licences[packages.indexOf(added)], edit, policy);
    return { ...concern, decision: passes ? "allow" : "ask", message: [concern.message, ...remarks].join(" ") };
  });
}

function vet({ ecosystem, name }: Declaration, licence: string | undefined, edit: ManifestEdit, policy: ChangePolicy) {
  const isListed = policy.dependencyLists.every(
    (globs) => matchesName(globs, name) || matchesName(globs, `${ecosystem}:${name}`),
  );
  // Only a name that the operator spelt out is above suspicion.
  const named = (policy.dependencyLists[0] ?? [])
    .filter((glob) => !glob.includes("*"))
    .map((glob) => glob.replace(`${ecosystem}:`, ""));
  const imitated = lookAlikeOf(ecosystem, name, [...edit.known.map((known) => known.name), ...named]);
  const isLicensed = licence !== undefined && policy.licenceLists.every((globs) => isLicenceAllowed(licence, globs));
  const remarks = [
    ...(imitated ? [`Its name looks like ${imitated}.`] : []),
    licence
      ? `Its licence is ${licence}${isLicensed ? "" : ", which policy.allowedLicenses does not list"}.`
      : "Its licence could not be found.",
    `It is ${isListed ? "" : "not "}in policy.allowedDependencies.`,
  ];
  return { passes: isListed && isLicensed && !imitated, remarks };
}
