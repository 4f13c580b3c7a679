/** The entry point of the page that the daemon serves. */

import { start } from "./app";
import { daemon } from "./service/daemon";

start(daemon);
