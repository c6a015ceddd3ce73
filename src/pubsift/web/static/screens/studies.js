// Reports that are one study.

import { act, button } from "../actions.js";
import { count, empty, h, redraw } from "../dom.js";
import { notice } from "../messages.js";
import { citation, folded } from "../parts/paper.js";
import { post } from "../server.js";

export async function openStudies(view) {
  const box = h("div");
  const ticked = new Set();

  async function tie(a, b, same, message) {
    draw(await post("studies", { a, b, same }));
    notice(message);
  }

  function joinTicked() {
    const [first, ...others] = ticked;
    act(async () => {
      if (!others.length) return notice("Tick two or more first.");
      ticked.clear();
      for (const other of others) await tie(first, other, true, "They are now one study.");
    });
  }

  function suggestion({ a, b, why }) {
    const answer = (text, same, message) =>
      button("", text, () => tie(a.number, b.number, same, message));
    return h(
      "section.card",
      {},
      h("div.columns.pair", {}, described(a), described(b)),
      h(
        "div.row.ends",
        {},
        h("span.soft.grow", {}, why),
        answer("One study", true, "They are now one study."),
        answer("Two studies", false, "Kept as two studies."),
      ),
    );
  }

  function study({ name, reports }) {
    const [first] = reports;
    const onchange = ({ target }) => ticked[target.checked ? "add" : "delete"](first.number);
    function report(one) {
      const other = reports.find((another) => another !== one);
      const takeOut = () => tie(other.number, one.number, false, "It is now a study of its own.");
      return h("div.row", {}, described(one), other && button("", "Take out", takeOut));
    }
    return h(
      "li",
      {},
      h("input", {
        type: "checkbox",
        "aria-label": `Select: ${name}`,
        checked: ticked.has(first.number),
        onchange,
      }),
      h(
        "div.grow",
        {},
        reports.length > 1 && h("p", {}, h("span.badge", {}, `${name}: ${reports.length} reports`)),
        reports.map(report),
      ),
    );
  }

  function draw({ suggestions, studies }) {
    const reports = studies.flatMap((one) => one.reports).length;
    const tally = `${count(reports, "report")} of ${count(studies.length, "study", "studies")}`;
    redraw(
      box,
      suggestions.map(suggestion),
      studies.length
        ? h(
            "section.card.listing",
            {},
            h(
              "div.row",
              {},
              h("span.soft.grow", {}, `${tally}, sought and not excluded`),
              h("button", { type: "button", onclick: joinTicked }, "Make the ticked one study"),
            ),
            h("ul.items", {}, studies.map(study)),
          )
        : empty("No reports yet", "A paper comes here when the team has passed its abstract."),
    );
  }

  draw(await view.get("studies"));
  return [
    h("h1", {}, "Studies"),
    h("p.soft", {}, "Several reports can be one study. The PRISMA diagram counts both."),
    box,
  ];
}

const described = (report) =>
  h(
    "div.grow",
    {},
    h("h2", {}, h("a", { href: `#read/${report.number}` }, report.title || "(no title)")),
    citation(report),
    report.registrations.length > 0 && h("p.soft", {}, report.registrations.join(" · ")),
    folded(report),
  );
