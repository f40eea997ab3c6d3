import { useRepositories } from "../ui/controls.js";
import { Card } from "../ui/parts.js";
import { Empty } from "../ui/states.js";

export function FirstRun({ title }: { readonly title: string }) {
  const mayStart = useRepositories().data?.repositories.some((known) => known.mayStart);
  return (
    <Card>
      <Empty icon="merge" title={title}>
        <p>
          Give Pullwright a ticket, and it comes back with a proven change or says why it could not. To watch one with
          no API key, run <code>pullwright demo</code> in a terminal.
        </p>
        {mayStart && (
          <a class="button primary" href="/new">
            Start a run
          </a>
        )}
      </Empty>
    </Card>
  );
}
