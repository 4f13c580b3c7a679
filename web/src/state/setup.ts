import { computed, signal } from "@preact/signals";
import { MIX_SECONDS } from "../service/service";
import type { Notation } from "../service/messages";
import { BadInput } from "../puzzle/bad-input";
import { playable, sameSize, type Board, type Size } from "../puzzle/board";
import { Game, newGameId, type Puzzle } from "../puzzle/game";
import type { Goal } from "../puzzle/goal";
import { isPattern } from "../puzzle/grouping";
import { isLink, readGoal, readLink } from "../puzzle/link";
import type { Metric } from "../puzzle/metric";
import { nextStage } from "../puzzle/stage";
import type { Core } from "./core";
import { Dealer, type Deal } from "./dealer";
import { Reader } from "./reader";
import { Task, type TaskOptions } from "./task";

/** The API's limit. */
const MAX_DISTANCE = 10_000;
/** Directions, with any counts and separators. */
const MOVE_LETTERS = /^\s*[udlr←↑→↓][udlr←↑→↓\d\s,]*$/i;

export type Subject = "board" | "goal" | "scramble" | "moves";

/** A text that a person gave. The notation is that of any moves. */
export interface EnteredText {
  readonly subject: Subject;
  readonly text: string;
  readonly notation?: Notation;
}

/** A game to put on the board, and anything that was done to make it which the player should know. */
interface NewGame {
  readonly game: Game;
  readonly note?: string;
}

interface Options extends TaskOptions {
  /** The goal that the game will have, if that is known. */
  readonly goal?: Goal;
  /** Follows the attempt that succeeds, whether that is the first or a later one. */
  readonly done?: () => void;
}

/** Every way to begin a game. */
export class Setup {
  /** The size and goal for the controls to show: those on their way, or else those in play. */
  readonly goal = computed(
    () => (this.busy.value ? this.#wanted.value : undefined) ?? this.core.games.puzzle.value.goal,
  );
  /** The goal to go on to, once one with groups has been met. */
  readonly nextStage = computed(() => {
    const { solved, puzzle, board } = this.core.games;
    return solved.value ? nextStage(puzzle.value.goal, board.value) : undefined;
  });
  /** How many moves from the goal Mix deals a board, as it was typed. Empty means any. */
  readonly distance = signal("");
  readonly busy;
  readonly #wanted = signal<Goal | undefined>(undefined);
  readonly #task;
  /** The last steps of a change of size: the goal before them, the goal after them, and the id of the game that they make. */
  #resizing?: { readonly before: Goal; readonly after: Goal; readonly id: string };

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    this.busy = this.#task.busy;
    // Whoever plays on has given up waiting for another game.
    core.games.current.subscribe(() => this.cancel());
  }

  cancel(): void {
    this.#task.cancel();
  }

  mix(): void {
    const goal = this.goal.value;
    const distance = this.distance.value.trim();
    const wait = distance
      ? { label: `Looking for a board at distance ${distance}`, seconds: MIX_SECONDS }
      : { label: "Mixing" };
    this.#run({ ...wait, goal }, async (signal) => {
      const dealer = this.#dealer(goal, signal);
      return begun(await (distance ? dealer.atDistance(readDistance(distance)) : dealer.mixed()));
    });
  }

  /** Until a move is made, each further step takes the place of the last, so that a change of size makes one game. */
  resize(sides: Partial<Size>): void {
    const present = this.goal.value;
    const size = { width: present.board.width, height: present.board.height, ...sides };
    try {
      if (sameSize(playable(size), present.board)) return;
    } catch (error) {
      this.core.notices.fail(error);
      return;
    }
    const last = this.#resizing;
    const goesOn = last?.after === present && this.#isUntouched(last.id);
    const { before, id } = goesOn ? last : { before: present, id: newGameId() };
    const goal = before.withSize(size);
    this.#resizing = { before, after: goal, id };
    this.#run({ label: "Setting up the board", goal }, async (signal) => {
      const { puzzle } = await this.#dealer(goal, signal).mixed();
      return begun({ puzzle, note: lostMarks(before, goal) }, id);
    });
  }

  /** Gives the present position another goal. */
  aimAt(goal: Goal, done?: () => void): void {
    this.#run({ label: "Setting up the board", goal, done }, (signal) => this.#towards(goal, signal));
  }

  /** Counts the game in hand, and those that follow it, in another metric. */
  countIn(metric: Metric): void {
    const { games } = this.core;
    games.show(games.recorded.value.counting(metric));
  }

  /** Makes the present position the goal. */
  adopt(): void {
    const { board, remainder } = this.core.games.current.value;
    this.#begin({ ...remainder, goal: remainder.goal.withArrangement(board) });
  }

  /** Begins the same puzzle anew, as another game. */
  restart(): void {
    this.#begin(this.core.games.puzzle.value);
  }

  /** Begins a game from a board, with the present goal or its like in the board's size. */
  startFrom(board: Board): void {
    this.#show(this.#startingFrom(board));
  }

  /** Opens a link, with a mixed board if it has none. */
  follow(address: string, id: string): void {
    this.#run({ label: "Opening the board" }, (signal) => this.#linked(address, signal, id));
  }

  enter(entered: EnteredText, done?: () => void): void {
    const label = `Reading the ${entered.subject}`;
    this.#run({ label, done }, (signal) => this.#read(entered, signal));
  }

  #begin(puzzle: Puzzle): void {
    this.#show(begun({ puzzle }));
  }

  #run(options: Options, work: (signal: AbortSignal) => Promise<NewGame>): void {
    this.#task.run(options, async (signal) => {
      this.#wanted.value = options.goal;
      const newGame = await work(signal);
      signal.throwIfAborted();
      this.#show(newGame);
      options.done?.();
    });
  }

  #show({ game, note }: NewGame): void {
    this.core.games.show(game);
    if (note) this.core.notices.note(note);
  }

  /** Whether a game is still on its way, or is in hand with no moves. */
  #isUntouched(id: string): boolean {
    const { games } = this.core;
    const game = games.find(id);
    return !game || (game === games.recorded.value && game.line === "");
  }

  #dealer(goal: Goal, signal: AbortSignal, metric = this.core.games.puzzle.value.metric): Dealer {
    return new Dealer(this.core.service, goal, metric, signal);
  }

  async #towards(goal: Goal, signal: AbortSignal): Promise<NewGame> {
    return begun(await this.#dealer(goal, signal).from(this.core.games.board.value));
  }

  #startingFrom(start: Board): NewGame {
    const { goal: before, metric } = this.core.games.puzzle.value;
    const goal = before.withSize(start);
    return begun({ puzzle: { start, goal, metric }, note: lostMarks(before, goal) });
  }

  async #linked(address: string, signal: AbortSignal, id?: string): Promise<NewGame> {
    const link = readLink(address);
    const reader = new Reader(this.core.service, signal);
    const start = link.board === undefined ? undefined : await reader.board(link.board, link.size);
    const goal = await reader.goal(link.goal, start ?? link.size, link.grouping);
    if (!start) return begun(await this.#dealer(goal, signal, link.metric).mixed(), id);
    return { game: await reader.line(link, Game.begin({ start, goal, metric: link.metric }, id)) };
  }

  async #read({ subject, text, notation = "tile-direction" }: EnteredText, signal: AbortSignal): Promise<NewGame> {
    const { service, games } = this.core;
    const game = games.current.value;
    const { board } = game.puzzle.goal;
    switch (subject) {
      case "board":
        return isLink(text) ? this.#linked(text, signal) : this.#readBoard(text, signal);
      case "goal":
        return this.#towards(await this.#readGoal(text, signal), signal);
      case "scramble":
        return this.#startingFrom(board.after(await service.readMoves(text, notation, board, signal)));
      case "moves":
        return { game: game.playing(await service.readMoves(text, notation, game.board, signal)) };
    }
  }

  /** Text that is not a board may still be a scramble. */
  async #readBoard(text: string, signal: AbortSignal): Promise<NewGame> {
    const size = impliedSize(text, this.core.games.board.value);
    try {
      return this.#startingFrom(await new Reader(this.core.service, signal).board(text, size));
    } catch (error) {
      if (!(error instanceof BadInput) || !MOVE_LETTERS.test(text)) throw error;
      const note = "Read as a scramble from the goal, in which each letter says where a tile goes.";
      return { ...(await this.#read({ subject: "scramble", text }, signal)), note };
    }
  }

  /** Tiles that are written out say by their wildcards which of them matter, so they take the place of any stage. */
  async #readGoal(text: string, signal: AbortSignal): Promise<Goal> {
    const { goal } = this.core.games.puzzle.value;
    const given = readGoal(text);
    if (typeof given === "string") return goal.withArrangement(given);
    const pattern = isPattern(goal.grouping) ? goal.grouping : undefined;
    return new Reader(this.core.service, signal).goal(given, goal.board, pattern);
  }
}

function begun({ puzzle, note }: Deal, id?: string): NewGame {
  return { game: Game.begin(puzzle, id), note };
}

/** Says how many of the tiles that were marked one by one are missing from a smaller goal, if any are. */
function lostMarks(before: Goal, after: Goal): string | undefined {
  const marked = typeof before.grouping === "string" ? [] : before.markedTiles;
  const lost = marked.filter((tile) => tile >= after.board.tiles.length);
  if (lost.length === 0) return undefined;
  return `This size lacks ${lost.length === 1 ? `the marked tile ${lost.join()}` : `${lost.length} of the marked tiles`}.`;
}

function readDistance(text: string): number {
  const distance = Number(text);
  if (Number.isInteger(distance) && distance >= 1 && distance <= MAX_DISTANCE) return distance;
  throw new BadInput("distance", `it must be a whole number from 1 to ${MAX_DISTANCE}`);
}

/** A bare list does not show its shape, so it takes the present one if it has as many tiles. */
function impliedSize(text: string, present: Board): Size | undefined {
  return /^[\d ,]+$/.test(text.trim()) && text.match(/\d+/g)?.length === present.tiles.length ? present : undefined;
}
