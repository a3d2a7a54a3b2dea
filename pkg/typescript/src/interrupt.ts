// Turning Ctrl-C into an aborted signal, while a call has something to withdraw.
import { Interrupted } from "./errors.js";

const flows = new Set<AbortController>();
let ending = false; // Whether a SIGINT has arrived that would have ended the process, but for this module's listener.

function onInterrupt() {
  if (ending) return stopListening(); // A second Ctrl-C does not wait for the server.
  ending = process.listenerCount("SIGINT") === 1;
  for (const flow of flows) flow.abort(new Interrupted("the call was interrupted by SIGINT"));
}

function stopListening() {
  process.off("SIGINT", onInterrupt);
  if (ending) process.kill(process.pid, "SIGINT");
  ending = false;
}

/**
 * Runs a flow with a signal that is aborted by the caller's signal or by Ctrl-C. If the program has no SIGINT listener of
 * its own, Ctrl-C ends the process once every flow has ended, and the returned promise never settles.
 */
export async function interruptible<T>(outer: AbortSignal | undefined, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
  outer?.throwIfAborted();
  if (ending) return new Promise(() => {});
  const flow = new AbortController();
  const signal = outer ? AbortSignal.any([outer, flow.signal]) : flow.signal;
  // The listener goes first, so that it still counts a listener that was added with once.
  if (!flows.size) process.prependListener("SIGINT", onInterrupt);
  flows.add(flow);
  try {
    return await run(signal);
  } catch (error) {
    // This use of outer also keeps it alive. Node 20 may collect a timeout's signal that only AbortSignal.any refers to.
    throw outer?.aborted ? outer.reason : error;
  } finally {
    const ends = ending;
    flows.delete(flow);
    if (!flows.size) stopListening();
    if (ends) await new Promise(() => {});
  }
}

/** Returns the result of work, unless the signal is aborted first. It cannot stop the work. */
export function unlessAborted<T>(signal: AbortSignal | undefined, work: () => T | PromiseLike<T>): Promise<T> {
  let abort: () => void;
  return new Promise<T>((resolve, reject) => {
    signal?.throwIfAborted();
    abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    Promise.resolve(work()).then(resolve, reject);
  }).finally(() => signal?.removeEventListener("abort", abort));
}
