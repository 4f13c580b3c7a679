import { Code, ConnectError, createClient, type CallOptions, type Client, type Transport } from "@connectrpc/connect";
import { computed, signal } from "@preact/signals";
import { SolverService } from "../generated/slided/v1/solver_pb";
import { explain, isUnauthenticated, Outage } from "./failure";

/** A call that is silent for this much longer than it should be is slow. */
const SLOW_SECONDS = 3;
/** After this much longer it is given up. That is enough for a daemon to load its tables. */
const HUNG_SECONDS = 20;
/** How often a service that is gone is asked whether it is back. */
const PROBE_MS = 2000;

export interface Credentials {
  readonly token: string | undefined;
  /** Asks for another token, and says whether one was given. */
  renew(): Promise<boolean>;
}

/** Where the service runs. Each build of the page has one. */
export interface Backend {
  connect(credentials: Credentials): Transport;
  /** What a person is told when it does not answer. */
  readonly outage: string;
  /** Whether a call can be lost with no error, so that a long silence must be taken for one. */
  readonly losesCalls: boolean;
}

/** One attempt at a call. A stream calls `heard` for each message. */
type Attempt<T> = (client: Client<typeof SolverService>, options: CallOptions, heard: () => void) => Promise<T>;

/** What all calls share: asking for a token, and noticing that the service is slow, gone or back. */
export class Connection {
  /** Counts the times that the service has answered after a call failed to get through. */
  readonly recoveries = signal(0);
  readonly slow = computed(() => this.#slowCalls.value > 0);
  readonly #slowCalls = signal(0);
  readonly #client;
  #lost = false;
  #probing = false;

  constructor(
    private readonly backend: Backend,
    private readonly credentials: Credentials,
  ) {
    this.#client = createClient(SolverService, backend.connect(credentials));
  }

  /**
   * Makes a call that may be silent for `seconds`, and makes it again for each new token that follows a
   * refusal. It never returns once `signal` has aborted.
   */
  async call<T>(seconds: number, signal: AbortSignal, attempt: Attempt<T>): Promise<T> {
    for (;;) {
      const { token } = this.credentials;
      try {
        const reply = await this.#watch(seconds, signal, attempt);
        this.#answered();
        signal.throwIfAborted();
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        if (isUnauthenticated(error) && (token !== this.credentials.token || (await this.credentials.renew())))
          continue;
        const failure = explain(error, this.backend.outage);
        this.#lost ||= failure instanceof Outage || isUnauthenticated(error);
        if (failure instanceof Outage) void this.#probe();
        throw failure;
      }
    }
  }

  /** Asks until the service is back, for `recoveries`. A refusal for want of a token is an answer too. */
  async #probe(): Promise<void> {
    if (this.#probing) return;
    this.#probing = true;
    while (this.#lost) {
      await new Promise((resolve) => setTimeout(resolve, PROBE_MS));
      const isBack = await this.#client
        .getInfo({}, { timeoutMs: HUNG_SECONDS * 1000 })
        .then(() => true, isUnauthenticated);
      if (isBack) this.#answered();
    }
    this.#probing = false;
  }

  async #watch<T>(seconds: number, signal: AbortSignal, attempt: Attempt<T>): Promise<T> {
    signal.throwIfAborted();
    const controller = new AbortController();
    const cancel = () => controller.abort();
    const giveUp = () => {
      if (this.backend.losesCalls) controller.abort(new ConnectError("the service does not answer", Code.Unavailable));
    };
    let stopWatching = this.#expect(seconds, giveUp);
    const heard = () => {
      signal.throwIfAborted();
      stopWatching();
      stopWatching = this.#expect(seconds, giveUp);
    };
    signal.addEventListener("abort", cancel);
    try {
      return await attempt(this.#client, { signal: controller.signal }, heard);
    } finally {
      signal.removeEventListener("abort", cancel);
      stopWatching();
    }
  }

  /** Waits for a message that is due in `seconds`, until the function that it returns is called. */
  #expect(seconds: number, giveUp: () => void): () => void {
    let slow = false;
    const complain = () => {
      slow = true;
      this.#slowCalls.value++;
    };
    const timers = [
      setTimeout(complain, (seconds + SLOW_SECONDS) * 1000),
      setTimeout(giveUp, (seconds + HUNG_SECONDS) * 1000),
    ];
    return () => {
      timers.forEach(clearTimeout);
      if (slow) this.#slowCalls.value--;
    };
  }

  #answered(): void {
    if (!this.#lost) return;
    this.#lost = false;
    this.recoveries.value++;
  }
}
