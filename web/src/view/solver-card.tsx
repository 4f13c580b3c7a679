import type { VNode } from "preact";
import { isOptimal } from "../daemon/messages";
import type { Search } from "../state/search";
import { useModel } from "./context";
import { Button, Card, Field, options, Select } from "./controls";
import { Plot } from "./plot";
import * as words from "./words";

const LIMITS = [1, 5, 15, 60, "proof"] as const;

export function SolverCard(): VNode {
  const { solver } = useModel();
  const [search, busy] = [solver.search.value, solver.busy.value];
  const choose = (limit: string) => (solver.limit.value = limit === "proof" ? limit : Number(limit));
  const time = (
    <Field label="Search for">
      <Select value={String(solver.limit.value)} choose={choose}>
        {options(LIMITS, (limit) => (limit === "proof" ? "a proof" : `${limit} s`))}
      </Select>
    </Field>
  );
  return (
    <Card id="solver" title="Solver" aside={time}>
      <p id="verdict" class={search && isOptimal(search.best) ? "good" : undefined}>
        {busy ? "Searching…" : search ? `${words.verdict(search)}.` : "Press Solve to watch the search."}
      </p>
      {search && <Findings search={search} busy={busy} />}
      {search && !busy && !isOptimal(search.best) && <Button press={() => solver.prove()}>Search for a proof</Button>}
    </Card>
  );
}

function Findings({ search, busy }: { search: Search; busy: boolean }): VNode {
  const { best, nodes, seconds, proofSeconds } = search;
  return (
    <>
      <Plot search={search} />
      <p class="legend">
        {!isOptimal(best) && (
          <>
            <span class="upper">
              Best found <b id="upper">{words.number(best.moves.length)}</b>
            </span>
            <span class="lower">
              Lower bound <b id="lower">{words.number(best.lowerBound)}</b>
            </span>
          </>
        )}
        <span>
          {words.nodes(nodes)} in {words.duration(seconds)}
        </span>
      </p>
      {proofSeconds !== undefined && !isOptimal(best) && (
        <p id="forecast">
          A proof {busy ? "needs" : "would need"} {words.estimate(proofSeconds)} more.
        </p>
      )}
    </>
  );
}
