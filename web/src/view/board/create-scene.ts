import { computed } from "@preact/signals";
import { BLANK } from "../../puzzle/board";
import type { Model } from "../../state/model";
import type { Mark, Picture } from "./paint";
import { Scene } from "./scene";

const SLIDE_MS = 130;
const FRAME_MS = 1000 / 60;
/** Playback at this many moves a second is too fast to follow, and shows the whole board. */
const TOO_FAST = 1000;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** The scene that shows the game, or the goal in its place. It lasts as long as the page. */
export function createScene(model: Model): Scene {
  const { games, preview, playback } = model;
  const picture = computed((): Picture => {
    const goal = preview.goal.value;
    if (goal) return { board: goal.board, goal, marks: [], cursor: preview.cursor.value };
    return { board: games.board.value, goal: games.puzzle.value.goal, marks: marks(model) };
  });
  const tooFast = computed(() => playback.playing.value && playback.speed.value >= TOO_FAST);
  const scene = new Scene(picture.peek());

  picture.subscribe((picture) => {
    // In playback, a slide must be over before the next one starts.
    const gap = playback.playing.value ? 1000 / playback.speed.value : Infinity;
    const slideMs = reducedMotion.matches || gap < FRAME_MS ? 0 : Math.min(gap, SLIDE_MS);
    const toPress = picture.marks.find(({ move }) => move)?.tile;
    const followedInGame = tooFast.value ? undefined : (toPress ?? BLANK);
    const follow = preview.goal.value ? picture.cursor : followedInGame;
    scene.show(picture, { slideMs, follow });
  });
  tooFast.subscribe((tooFast) => {
    if (tooFast) scene.camera.showWhole();
  });
  return scene;
}

function marks({ games, hints, reviewer, playback, solvability }: Model): Mark[] {
  const advised = hints.current.value?.move ?? playback.cue.value;
  if (advised) return [{ tile: advised.tile, kind: "next", move: advised }];
  const mistaken = reviewer.mistake.value && games.current.value.nextMove;
  if (mistaken) return [{ tile: mistaken.tile, kind: "mistake", move: mistaken }];
  return solvability.repair.value?.map((tile) => ({ tile, kind: "repair" })) ?? [];
}
