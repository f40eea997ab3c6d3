import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const SLOW_TESTS = "test/**/*.slow.test.ts";
// These deadlines only catch a hang; speed is measured under bench/.
const shared = { setupFiles: ["test/support/clear-environment.ts"], hookTimeout: 600_000 };

/** The quick files go last, so that no core idles while one long file ends. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isQuick = ({ project }: TestSpecification) => Number(project.name === "quick");
    return (await super.sort(files)).sort((first, second) => isQuick(first) - isQuick(second));
  }
}

export default defineConfig({
  test: {
    // Most tests wait on a child process, and some on a clock.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: { ...shared, name: "quick", include: ["test/**/*.test.ts"], exclude: [SLOW_TESTS], testTimeout: 120_000 },
      },
      { test: { ...shared, name: "slow", include: [SLOW_TESTS], testTimeout: 600_000 } },
    ],
  },
});
