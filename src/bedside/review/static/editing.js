// What the review adds to the report's pages: a way to the queues and, on a recording's page, corrections.
document.querySelector("main").prepend(make("nav", { className: "tabs" }, make("a", { href: base }, "Review queues")));

const ROLES = { clinician: "clinician", patient: "patient", companion: "patient's companion" };
const LATER = "The next run applies it.";

function choice(label, options, chosen) {
  const listed = Object.entries(options).map(([value, text]) => make("option", { value, selected: value === chosen }, text));
  return make("select", { ariaLabel: label }, ...listed);
}

function edit() {
  const people = new Map(recording.lanes.filter((lane) => "speaker" in lane).map((lane) => [lane.speaker, lane]));
  const names = Object.fromEntries([...people.keys()].map((name) => [name, name]));
  // A decision names a speaker by their longest turns: a new model may number the speakers differently.
  const turnsOf = (name) => people.get(name).spans.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0])).slice(0, 30);
  const nameAt = (spans) => [...people.keys()].find((name) => people.get(name).spans.some(([start, end]) => start < spans[0][1] && end > spans[0][0])) ?? "a speaker";
  const list = make("ul", { id: "fixes" });

  function describe(fix) {
    const when = "start" in fix ? `${clock(fix.start, 1)} to ${clock(fix.end, 1)}` : "";
    if (fix.kind === "speaker") return `${fix.name || nameAt(fix.speaker)} has the role ${ROLES[fix.companion ? "companion" : fix.role]}`;
    if (fix.kind === "merge") return `${nameAt(fix.speaker)} is merged into ${nameAt(fix.other)}`;
    if (fix.kind === "line") return `${when} reads “${fix.text}”${fix.other ? `, said by ${nameAt(fix.other)}` : ""}`;
    if (fix.kind === "mark") return `${when} is ${fix.task === "pauses" ? "a pause" : "an empathic opportunity"}`;
    return `${when} is ${fix.kind === "restore" ? "restored from the background" : "off the record"}`;
  }
  async function refresh() {
    list.replaceChildren(...(await ask(`fixes/${recording.id}`)).map((fix) =>
      make("li", {}, `${describe(fix)} (${fix.coder}). `, button("Undo", () => ({ kind: "undo", of: fix.id })))));
  }
  async function send(decision) {
    const saved = decision && (await save(recording.id, decision, `${decision.kind === "undo" ? "undone" : describe(decision)}. ${LATER}`));
    if (saved) await refresh();
    return saved;
  }
  const button = (text, decision) => make("button", { type: "button", onclick: () => send(decision()) }, text);

  const selected = (decision) => () => {
    if (!timeline.selection) return say("First choose a passage: drag over the timeline with Shift, or type its times.", true);
    const [start, end] = timeline.selection;
    return { start, end, ...decision, ...(decision.task && { kind: "mark", verdict: "accepted", origin: "added", about: [start, end] }) };
  };
  document.querySelector(".timeline").append(make("div", { className: "tools" }, boundsOf(timeline),
    button("Exclude as off the record", selected({ kind: "exclude" })),
    button("Add as empathy", selected({ task: "empathy" })),
    ...(player.audio ? [button("Add as a pause", selected({ task: "pauses" })), button("Restore from the background", selected({ kind: "restore" }))] : [])));
  document.querySelector("h2")?.before(make("h2", {}, "Corrections"),
    make("p", { className: "note" }, "Drag over the timeline with Shift to choose a passage. This page shows a correction once the study has been run again."), list);

  document.querySelector("#speakers thead tr")?.append(make("th", {}, "Correct"));
  document.querySelectorAll("#speakers tbody tr").forEach((row, index) => {
    const { speaker, kind, companion } = [...people.values()][index];
    const name = make("input", { value: speaker, size: 10, maxLength: 80, ariaLabel: `Name of ${speaker}` });
    const role = choice(`Role of ${speaker}`, ROLES, companion ? "companion" : kind);
    const others = Object.fromEntries(Object.entries(names).filter(([other]) => other !== speaker));
    const other = choice(`Merge ${speaker} into`, others);
    const person = () => ({
      kind: "speaker", speaker: turnsOf(speaker), name: name.value.trim() === speaker ? "" : name.value,
      role: role.value === "clinician" ? "clinician" : "patient", companion: role.value === "companion",
    });
    const merging = [make("span", {}, button("Merge into", () => ({ kind: "merge", speaker: turnsOf(speaker), other: turnsOf(other.value) })), " ", other)];
    row.append(make("td", {}, make("div", { className: "tools" }, name, role, button("Save", person), ...(people.size > 1 ? merging : []))));
  });

  for (const time of document.querySelectorAll("#background button")) {
    time.parentElement.append(" ", button("Restore", () => ({ kind: "restore", start: Number(time.dataset.start), end: Number(time.dataset.end) })));
  }

  function correct(line) {
    const [start, end] = JSON.parse(line.dataset.span), { speaker } = line.dataset;
    const text = make("textarea", { rows: 4, ariaLabel: "Words", value: line.querySelector(".said").textContent.trim() });
    const who = choice("Speaker", names, speaker);
    const form = make("form", { method: "dialog" }, make("h2", {}, `The line at ${clock(start)}`), text, make("label", {}, "Said by ", who),
      make("div", { className: "tools" }, make("button", {}, "Save"), make("button", { type: "button", onclick: () => dialog.close() }, "Cancel")));
    const dialog = document.body.appendChild(make("dialog", { onclose: () => dialog.remove() }, form));
    form.onsubmit = async (event) => {
      event.preventDefault();
      const other = who.value === speaker ? null : turnsOf(who.value);
      if (!(await send({ kind: "line", start, end: Math.max(end, start + 0.01), text: text.value, speaker: turnsOf(speaker), other }))) return;
      line.querySelector(".said").replaceChildren(make("ins", {}, text.value));
      dialog.close();
    };
    dialog.showModal();
  }
  for (const line of document.querySelectorAll(".line[data-span]")) line.append(make("button", { className: "time", onclick: () => correct(line) }, "Correct"));
  return refresh();
}

if (typeof recording !== "undefined") signIn().then(edit).catch((error) => say(error.message, true));
