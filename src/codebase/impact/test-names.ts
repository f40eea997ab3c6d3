import { foldersUpFrom } from "../../toolchains/folders.js";
import { moduleNameOf } from "../symbols/dependants.js";
import { folderOf, nameOf } from "../symbols/layout.js";

const TEST_FOLDER = /^(?:\.|src|lib|main|tests?|testing|__tests__|spec)$/;
const TEST_AFFIX = /^(?:unit)?test[_-]|^Test(?=[A-Z])|[_-](?:tests?|spec)$|(?:Tests?|IT|Spec)$/g;

/** The words of `cart_line.ts`, `cart-line/index.ts`, `test_cart_line.py` and `CartLineTest.java`, as ` cart line `. */
function subjectOf(path: string): string {
  const stem = /^tests?\./.test(nameOf(path)) ? nameOf(folderOf(path)) : (moduleNameOf(path).split(".")[0] ?? "");
  const words = stem.replace(TEST_AFFIX, "").match(/\p{Lu}?[^\p{Lu}_-]+|\p{Lu}+(?!\p{Ll})/gu) ?? [];
  return ` ${words.map((word) => word.toLowerCase().replace(/(?<=...)s$/, "")).join(" ")} `;
}

/** The folder without the parts that only tell tests from sources. */
export function homeFolder(path: string): string {
  const parts = folderOf(path).split("/");
  return parts.filter((part) => !TEST_FOLDER.test(part)).join("/") || ".";
}

/** From 0 to 1: how far a test's name says that it is about `path`. */
export function namesake(path: string): (test: string) => number {
  const subject = subjectOf(path);
  const folder = subjectOf(`${homeFolder(path)}.`);
  return (test) => {
    const theirs = subjectOf(test);
    if (theirs.trim() === "" || subject.trim() === "") return 0;
    if (theirs === subject) return 1;
    const sharesGoPackage = path.endsWith(".go") && folderOf(test) === folderOf(path);
    return theirs.includes(subject) || subject.includes(theirs) || theirs === folder || sharesGoPackage ? 0.4 : 0;
  };
}

/** From 0 to 1: how much of their folders a test and `path` share. */
export function closeness(path: string): (test: string) => number {
  const own = new Set(foldersUpFrom(homeFolder(path)).map(nameOf));
  return (test) => {
    const theirs = new Set(foldersUpFrom(homeFolder(test)).map(nameOf));
    const shared = [...theirs].filter((name) => own.has(name)).length;
    return shared / (own.size + theirs.size - shared);
  };
}
