import type { VNode } from "preact";
import { isOptimal } from "../puzzle/solution";
import type { Search } from "../state/search";
import { useModel } from "./context";
import { Button, Card, Field, options, Select } from "./controls";
import { MoveList } from "./move-list";
import { Plot } from "./plot";
import * as words from "./words";

const LIMITS = [1, 5, 15, 60, "proof"] as const;

export function SolverCard(): VNode {
  const { games, solver } = useModel();
  const search = solver.search.value;
  const busy = solver.busy.value;
  const solution = busy ? undefined : games.solution.value;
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
      <p id="verdict" class={solution && isOptimal(solution) ? "good" : undefined}>
        {busy ? "Searching…" : solution ? `${words.verdict(solution)}.` : "Press Solve to watch the search."}
      </p>
      {search && <Findings search={search} busy={busy} />}
      {solution && !isOptimal(solution) && <Button press={() => solver.prove()}>Search for a proof</Button>}
      {solution && <SolutionList />}
    </Card>
  );
}

function SolutionList(): VNode {
  const { games, listing } = useModel();
  const game = games.current.value;
  return (
    <>
      <MoveList
        title={game.solution?.from ? "The whole game" : "The solution"}
        game={game}
        show={(game) => games.show(game)}
      />
      <Button press={() => listing.open()}>Copy the solution…</Button>
    </>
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
              Best found <b id="upper">{words.number(best.length)}</b>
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
