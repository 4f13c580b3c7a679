import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Model } from "../../state/model";
import { useModel } from "../context";
import type { Mark, Picture } from "./paint";
import { Scene } from "./scene";

const SLIDE_MS = 130;
const FRAME_MS = 1000 / 60;
/** Playback at this many moves a second is too fast to follow, and shows the whole board. */
const TOO_FAST = 1000;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** The scene that shows the game, or the goal in its place. It lasts as long as the page. */
export function useScene(): Scene {
  const model = useModel();
  return useState(() => createScene(model))[0];
}

function createScene(model: Model): Scene {
  const { games, preview, playback } = model;
  const picture = computed((): Picture => {
    const goal = preview.goal.value;
    if (goal) return { board: goal.board, goal, marks: [] };
    return { board: games.board.value, goal: games.puzzle.value.goal, marks: marks(model) };
  });
  const racing = computed(() => playback.playing.value && playback.speed.value >= TOO_FAST);
  const scene = new Scene(picture.peek());

  picture.subscribe((picture) => {
    // In playback, a slide must be over before the next one starts.
    const gap = playback.playing.value ? 1000 / playback.speed.value : Infinity;
    const slideMs = stillness.matches || gap < FRAME_MS ? 0 : Math.min(gap, SLIDE_MS);
    scene.show(picture, { slideMs, follow: !preview.goal.value && !racing.value });
  });
  racing.subscribe((racing) => {
    if (racing) scene.camera.showWhole();
  });
  return scene;
}

function marks({ hints, reviewer, obstacle }: Model): Mark[] {
  const [hint, mistake] = [hints.current.value?.move, reviewer.mistake.value];
  if (hint) return [{ ...hint, kind: "hint" }];
  if (mistake) return [{ ...mistake, kind: "mistake" }];
  return obstacle.value?.repair?.map((tile) => ({ tile, kind: "repair" })) ?? [];
}
