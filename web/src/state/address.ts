/**
 * Keeps the browser in step with the games. Each entry of its history names a game, so Back returns
 * to the game that was on the board before, and the address shows that game's position.
 */

import { newGameId, type Game } from "../puzzle/game";
import { isLink, writeLink } from "../puzzle/link";
import { PLACEHOLDER } from "./games";
import type { Model } from "./model";
import type { SavedGames } from "./saving/saved-games";

/** Browsers refuse frequent changes of address, so it is written once the board has rested this long. */
const REST_MS = 350;

interface HistoryEntry {
  readonly game: string;
}

/** Opens what the address names, and saves the games as they change. */
export function followAddress({ games, setup, connection }: Model, saved: SavedGames): void {
  const entry = () => (history.state as HistoryEntry | null)?.game;
  const write = (game: Game) => {
    const method = entry() === game.id ? "replaceState" : "pushState";
    history[method]({ game: game.id } satisfies HistoryEntry, "", writeLink(game.remainder));
  };

  const arrive = () => {
    const { hash } = location;
    const named = games.find(entry());
    const open = games.recorded.value === PLACEHOLDER ? saved.open : [games.recorded.value];
    const resumed = open.find((game) =>
      isLink(hash) ? writeLink(game.remainder) === hash : game.place > 0 && !game.solved,
    );
    // The entry is named first, so that the game takes it over and does not add another.
    const id = (named ?? resumed)?.id ?? newGameId();
    history.replaceState({ game: id } satisfies HistoryEntry, "");
    if (named) games.show(named);
    else if (resumed) games.resume(resumed);
    else setup.follow(hash, id);
  };

  let timer: number | undefined;
  games.recorded.subscribe((game) => {
    if (game === PLACEHOLDER) return;
    if (entry() !== game.id) write(game);
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (entry() === game.id) write(game);
      saved.save(games);
    }, REST_MS);
  });

  // Phones may discard a hidden tab without any other event.
  document.addEventListener("visibilitychange", () => saved.save(games));
  addEventListener("pagehide", () => saved.save(games));
  addEventListener("popstate", () => {
    setup.cancel();
    arrive();
  });
  // This is the first arrival, and another each time the service comes back while there is no game.
  connection.recoveries.subscribe(() => {
    if (games.recorded.value === PLACEHOLDER && !setup.busy.value) arrive();
  });
}
