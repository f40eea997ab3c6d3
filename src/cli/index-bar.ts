import { indexProgress } from "../codebase/index-progress.js";

export const indexBar = (show: (text: string) => void) => indexProgress(show, process.stderr.isTTY === true);
