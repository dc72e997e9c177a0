// A part of the page that shows the answer to its latest question, and to no other.

import {Unreachable} from "./service.js";

const WAITING_MS = 250; // a quicker answer replaces the old one without a blink
const RETRY_MS = 2000;

export class Panel {
  #latest = new AbortController();

  /**
   * `load(signal)` asks the service, and gives null if there is nothing to ask.
   * `show(answer)` fills `outputs`, and returns the text for `status`.
   */
  constructor({status, outputs, load, show}) {
    Object.assign(this, {status, outputs, load, show});
  }

  async refresh({retrying = false} = {}) {
    this.#latest.abort();
    const {signal} = (this.#latest = new AbortController());
    const later = (action, ms) => setTimeout(() => signal.aborted || action(), ms);
    const waiting = retrying
      ? null
      : later(() => this.#clear("Waiting for the service…", "waiting"), WAITING_MS);
    try {
      const answer = await this.load(signal);
      if (signal.aborted) return;
      if (answer === null) this.#clear("");
      else this.#say(this.show(answer));
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Unreachable) {
        this.#clear(`${error.message} Trying again…`, "fault");
        later(() => this.refresh({retrying: true}), RETRY_MS);
      } else {
        this.#clear(error.message, "fault");
        if (error.code === "unauthorized") document.dispatchEvent(new Event("locked"));
      }
    } finally {
      clearTimeout(waiting);
    }
  }

  #clear(text, kind) {
    for (const output of this.outputs) output.replaceChildren();
    this.#say(text, kind);
  }

  #say(text = "", kind = "") {
    this.status.textContent = text;
    this.status.className = kind;
  }
}
