import type { VNode } from "preact";
import { SPEEDS } from "../state/playback";
import { useModel } from "./context";
import { Button, options, Select } from "./controls";
import * as words from "./words";

/** The controls that go along the line on the board, whether its moves are the player's or the solver's. */
export function Player(): VNode {
  const { games, playback, preview } = useModel();
  const { place, line, count, length, solution } = games.current.value;
  const isAtEnd = place === line.length;
  const progress = `${words.number(count)} of ${words.number(length)}`;
  return (
    <fieldset class="player" aria-label="Playback" disabled={preview.marked.value !== undefined}>
      <Button
        icon="previous"
        label="Previous move"
        keys=","
        repeats
        disabled={place === 0}
        press={() => games.step(-1)}
      />
      <Button
        icon="next"
        label="Next move"
        look={solution && !isAtEnd && !games.viewing.value ? "primary" : undefined}
        keys=". Control+Y Control+Shift+Z Meta+Shift+Z"
        repeats
        disabled={isAtEnd}
        press={() => games.step(1)}
      >
        Next
      </Button>
      <div class="progress">
        <span id="place">{progress}</span>
        <input
          type="range"
          max={length}
          value={count}
          disabled={line === ""}
          aria-label="Place in the game"
          aria-valuetext={progress}
          onInput={(event) => games.show(games.current.value.atCount(event.currentTarget.valueAsNumber))}
        />
      </div>
      {playback.playing.value ? (
        <Button icon="pause" label="Pause" keys="P" press={() => playback.pause()} />
      ) : (
        <Button icon="play" label="Play" keys="P" disabled={line === ""} press={() => playback.play()} />
      )}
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
