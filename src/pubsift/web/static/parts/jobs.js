// Work that the server does in the background: a button that starts it, and how far it is.

import { button } from "../actions.js";
import { fill, h } from "../dom.js";
import { post } from "../server.js";
import { refreshState } from "../state.js";

/** `values()` gives what to post to `path`. The state is refreshed when the job ends. */
export async function jobPanel(view, path, text, values = () => ({})) {
  const start = button("", text, async () => follow(await post(path, values())));
  const box = h("div", { "aria-live": "polite" });

  function draw({ running, done, detail, message, failed }) {
    start.disabled = running;
    fill(
      box,
      running
        ? [
            h("p.soft", {}, detail || "Working…"),
            h("progress", { ...(done && { value: done }), "aria-label": text }),
          ]
        : message && h(failed ? "p.warning" : "p", {}, message),
    );
  }

  async function follow(job) {
    draw(job);
    if (!job.running) await refreshState();
  }

  draw(await view.get(path));
  view.repeat(1000, async () => start.disabled && follow(await view.get(path)));
  return [h("div.row.ends", {}, start), box];
}
