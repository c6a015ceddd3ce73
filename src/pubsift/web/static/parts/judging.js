// Judgements, and taking them back.
import { count } from "../dom.js";
import { notice } from "../messages.js";
import { send } from "../server.js";

const actions = [];

export async function judge(judgement) {
  actions.push((await send("judgements", judgement)).action);
}

// This tab's own last action, so that it takes back nothing from another.
export async function undo() {
  const answer = await send("undo", { action: actions.at(-1) });
  actions.pop();
  notice(
    answer.undone ? `Undid ${count(answer.undone, "judgement")}.` : "There is nothing to undo.",
  );
  return answer;
}
