import type { Service } from "../service/service";
import type { Dialogs } from "./dialogs";
import type { Games } from "./games";
import type { Notices } from "./notices";

/** What each of the model's other parts is built on. */
export interface Core {
  readonly games: Games;
  readonly service: Service;
  readonly notices: Notices;
  readonly dialogs: Dialogs;
}
