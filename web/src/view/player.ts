/** The controls that play a solution. */

import { effect, type ReadonlySignal } from "@preact/signals-core";
import { SPEEDS, type Playback } from "../state/playback";
import { button, element } from "./dom";
import * as words from "./words";

export function mountPlayer(playback: ReadonlySignal<Playback | undefined>): void {
  const player = element("player", HTMLFieldSetElement);
  const scrubber = element("scrubber", HTMLInputElement);
  const readout = element("place", HTMLElement);
  const speed = element("speed", HTMLSelectElement);
  speed.append(...SPEEDS.map((value) => new Option(`${words.number(value)}/s`, String(value))));

  const step = (by: number) => playback.value?.seek(playback.value.place.value + by);
  button("back", () => step(-1));
  button("forward", () => step(1));
  const toggle = button("play", () => {
    if (playback.value?.playing.value) playback.value.pause();
    else playback.value?.play();
  });
  scrubber.addEventListener("input", () => playback.value?.seek(scrubber.valueAsNumber));
  speed.addEventListener("change", () => {
    if (playback.value) playback.value.speed.value = Number(speed.value);
  });

  effect(() => {
    const current = playback.value;
    player.disabled = !current;
    toggle.setAttribute("aria-label", current?.playing.value ? "Pause" : "Play");
    if (current) speed.value = String(current.speed.value);
  });
  effect(() => {
    const [place, length] = [playback.value?.place.value ?? 0, playback.value?.length ?? 0];
    scrubber.max = String(length);
    scrubber.valueAsNumber = place;
    readout.textContent = `${words.number(place)} / ${words.number(length)}`;
  });
}
