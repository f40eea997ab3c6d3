import type { Tool, ToolOutcome } from "../agent/tool.js";
import { keyOf } from "../domain/digest.js";

/** Head never changes, and the verifiers often ask what the finder asked. */
export function askedOnce(tool: Tool): Tool {
  const answers = new Map<string, ToolOutcome>();
  return {
    ...tool,
    validate(input) {
      const valid = tool.validate(input);
      if ("problem" in valid) return valid;
      const key = keyOf(valid.input);
      return {
        ...valid,
        async run(signal) {
          const answer = answers.get(key) ?? (await valid.run(signal));
          if ("result" in answer && answer.result === "success") answers.set(key, answer);
          return answer;
        },
      };
    },
  };
}
