import type { RankedFile, RelatedItem } from "../../domain/working-set.js";
import { printable, type Style } from "../terminal.js";

const plain = (text: string): string => printable(text).replace(/[\n\t]/g, " ");

export function rankedFilesView(files: readonly RankedFile[], style: Style): string {
  return files
    .map(({ path, score, why }) => `  ${score.toFixed(2)}  ${plain(path)}\n        ${style.dim(plain(why))}`)
    .join("\n");
}

export function relatedView(related: readonly RelatedItem[], style: Style): string {
  return related
    .map(({ kind, reference, title }) => `  ${kind.replace("_", " ")} ${plain(reference)}  ${style.dim(plain(title))}`)
    .join("\n");
}
