import type { VNode } from "preact";
import { SPEEDS } from "../state/playback";
import { useModel } from "./context";
import { Button, options, Select } from "./controls";
import * as words from "./words";

/** The controls that go along the game's line, whether its moves are the player's or the solver's. */
export function Player(): VNode {
  const { games, playback, preview } = useModel();
  const { place, line } = games.current.value;
  const step = (by: number) => games.seek(games.current.value.place + by);
  const progress = `${words.number(place)} / ${words.number(line.length)}`;
  return (
    <fieldset class="player" aria-label="Playback" disabled={preview.marked.value !== undefined}>
      <Button icon="back" label="Step back" keys="," repeats disabled={place === 0} press={() => step(-1)} />
      {playback.playing.value ? (
        <Button icon="pause" label="Pause" keys="P" press={() => playback.pause()} />
      ) : (
        <Button icon="play" label="Play" keys="P" disabled={line === ""} press={() => playback.play()} />
      )}
      <Button
        icon="forward"
        label="Step forward"
        keys=". Control+Y Control+Shift+Z Meta+Shift+Z"
        repeats
        disabled={place === line.length}
        press={() => step(1)}
      />
      <input
        type="range"
        max={line.length}
        value={place}
        disabled={line === ""}
        aria-label="Place in the game"
        aria-valuetext={progress}
        onInput={(event) => games.seek(event.currentTarget.valueAsNumber)}
      />
      <span id="place">{progress}</span>
      <Select
        label="Speed in moves a second"
        value={String(playback.speed.value)}
        choose={(speed) => (playback.chosenSpeed.value = Number(speed))}
      >
        {options(SPEEDS, (speed) => `${words.compact(speed)}/s`)}
      </Select>
    </fieldset>
  );
}
