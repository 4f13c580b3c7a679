/**
 * Joins the page's layers, each of which knows only those before it: `puzzle` has plain values, `service`
 * makes the calls, `state` is the model, and `view` draws the model and keeps no copy of it.
 */

import { render } from "preact";
import type { Backend } from "./service/connection";
import { followAddress } from "./state/address";
import { createModel } from "./state/model";
import { SavedGames } from "./state/saving/saved-games";
import { createScene } from "./view/board/create-scene";
import { ModelContext } from "./view/context";
import { listenToKeys } from "./view/keys";
import { Page } from "./view/page";
import { listenToPointer } from "./view/pointer";

export function start(backend: Backend): void {
  const saved = new SavedGames();
  const model = createModel(backend, saved.games);
  followAddress(model, saved);
  const scene = createScene(model);
  listenToKeys(model, scene.camera);
  listenToPointer(model, scene);
  render(
    <ModelContext.Provider value={model}>
      <Page scene={scene} />
    </ModelContext.Provider>,
    document.body,
  );
}
