// The queues: one item at a time, and one key for each thing that can be done with it.
const find = (selector) => document.querySelector(selector);
const timeline = new Timeline(find("canvas"));
find("#listening").append(boundsOf(timeline));

const LEAD = 3; // seconds of context that are played on each side
const NOUNS = { empathy: "empathic opportunity", pauses: "pause" };
const QUESTIONS = {
  empathy: "Does the patient's side show a feeling here? If so, code the reply, then accept.",
  pauses: "Is this a pause in the conversation? If so, you may give it a type, then accept.",
  windows: "Listen to the whole window. Set the bounds around each event and add it, then finish the window.",
};
let queue, state, busy = false;

function showCodes(tasks) {
  const codes = tasks.flatMap((task) => session.codes[task].map((code) => [task, code]));
  find("#codes").replaceChildren(...codes.map(([task, code], index) => {
    const choice = make("input", { type: "radio", name: "code", value: code });
    return make("label", {}, choice, ` ${task === "empathy" ? "Reply" : "Type"}: ${code} `, make("kbd", {}, index + 1));
  }));
}

function codeFor(task) {
  const code = find("#codes input:checked")?.value;
  return session.codes[task].includes(code) ? code : "";
}

function showItem(item) {
  const coding = queue === "windows", [start, end] = item.span;
  find("#item h1").textContent = `${item.recording}, ${clock(start)}`;
  if (item.score !== null) find("#item h1").append(make("small", {}, ` Model's score: ${Math.round(100 * item.score)}%`));
  find("#question").textContent = (queue === "disagreements" ? "Coders differ, and your verdict settles it. " : "") + QUESTIONS[item.task || queue];
  for (const button of document.querySelectorAll(".judging, .coding")) button.hidden = button.matches(".coding") !== coding;
  find("[data-key=e]").hidden = !item.tasks.includes("empathy");
  find("[data-key=p]").hidden = !item.tasks.includes("pauses");
  find("footer").hidden = find("[data-key=' ']").hidden = find("[data-key=b]").hidden = !item.audio;
  showCodes(coding ? item.tasks : [item.task]);

  const speakers = new Map(item.utterances.map(({ speaker, role }) => [speaker, role]));
  const lanes = [...speakers].sort().map(([name, role]) => ({
    name: `${name}, ${role}`, kind: role, spans: item.utterances.filter((each) => each.speaker === name).map((each) => [each.start, each.end]),
  }));
  lanes.push({ name: coding ? "Window" : "To judge", kind: "score", spans: [item.span] });
  if (item.added.length) lanes.push({ name: "Added by you", kind: "confirmed", spans: item.added.map((each) => [each.start, each.end]) });
  timeline.show({ ...item, lanes });
  timeline.select(start, end);

  const told = (mark) => `${clock(mark.start, 1)} to ${clock(mark.end, 1)}${mark.code && `, ${mark.code}`}`;
  find("#marks").replaceChildren(
    ...item.marks.map((mark) => make("li", {}, `${mark.coder}: ${mark.verdict}, ${told(mark)}`)),
    ...item.added.map((mark) => make("li", {}, `You added: ${NOUNS[mark.task]}, ${told(mark)}`)),
  );
  find(".transcript").replaceChildren(...item.utterances.map((each) => {
    const time = make("button", { className: "time", disabled: !item.audio }, clock(each.start));
    const line = make("div", { className: "line" }, time, make("small", {}, `${each.speaker}, ${each.role}`), make("p", { className: `said ${each.role}` }, each.text));
    line.classList.toggle("outside", each.end <= start || each.start >= end);
    if (item.audio) line.dataset.start = each.start;
    return line;
  }));
}

async function load(skipped = state?.skipped ?? 0) {
  const before = state?.item;
  state = await ask(`queue/${queue}?${new URLSearchParams({ coder: session.coder, skipped, ...(session.blind && { blind: 1 }) })}`);
  const { item } = state;
  Object.assign(find("progress"), { max: state.total || 1, value: state.done });
  find("#progress span").textContent = `${state.done} of ${state.total} ${queue === "windows" ? "coded" : "decided"}. You have heard ${clock(state.heard)}.`;
  find("[data-key=z]").disabled = !state.last;
  find("#item").hidden = !item;
  Object.assign(find("#empty"), { hidden: !!item, textContent: state.total ? "You have been through this queue." : "This queue is empty." });
  if (!item || item.id !== before?.id || item.span[0] !== before.span[0]) {
    player.audio.pause();
    if (item?.audio && player.audio.getAttribute("src") !== item.audio) player.audio.src = item.audio;
    if (item?.audio) player.audio.currentTime = Math.max(0, item.span[0] - LEAD);
  }
  if (item) showItem(item);
}

async function decide(decision, done) {
  if (await save(state.item.id, decision, done)) await load();
}

function mark(task, verdict, more) {
  if (!timeline.selection) return say("Not saved. The end must come after the start.", true);
  const [start, end] = timeline.selection, code = verdict === "accepted" ? codeFor(task) : "";
  const done = `${verdict} the ${NOUNS[task]} at ${clock(start)} in ${state.item.recording}${code && `, ${code}`}.`;
  return decide({ kind: "mark", task, verdict, start, end, code, ...more }, done);
}

function judge(verdict) {
  const { task, span, marks } = state.item, settles = queue === "disagreements";
  return mark(task, verdict, { origin: "candidate", about: settles ? marks[0].about : span, settles });
}

function add(task) {
  if (timeline.selection?.every((time, index) => Math.abs(time - state.item.span[index]) < 0.02)) {
    return say("First set the bounds around the event: drag with Shift, or press I and O as it plays.", true);
  }
  return mark(task, "accepted", { origin: queue === "windows" ? "window" : "added", about: timeline.selection });
}

function move(edge, time) {
  const span = [...(timeline.selection ?? state.item.span)];
  span[edge] = time ?? player.audio.currentTime;
  if (span[0] >= span[1]) span[1 - edge] = span[edge] + (edge ? -1 : 1);
  timeline.select(...span);
}
const nudge = (edge, seconds) => () => move(edge, timeline.selection[edge] + seconds);

const actions = {
  " ": () => {
    const [start, end] = queue === "windows" ? state.item.span : timeline.selection, time = player.audio.currentTime;
    if (!player.audio.paused) player.audio.pause();
    else player.play(time > start - LEAD && time < end + LEAD - 0.1 ? time : start - LEAD, end + LEAD);
  },
  b: () => player.play(...timeline.selection),
  a: () => judge("accepted"),
  r: () => judge("rejected"),
  u: () => judge("unsure"),
  e: () => add("empathy"),
  p: () => add("pauses"),
  f: () => decide({ kind: "window", start: state.item.span[0], end: state.item.span[1] }, "the window is coded."),
  j: () => load(state.skipped + 1),
  k: () => load(Math.max(0, state.skipped - 1)),
  z: async () => (await save(state.last.recording, { kind: "undo", of: state.last.id }, "your last decision is undone.")) && load(),
  i: () => move(0),
  o: () => move(1),
  ",": nudge(0, -0.1), ".": nudge(0, 0.1), "<": nudge(1, -0.1), ">": nudge(1, 0.1),
};
for (const digit of "123456") actions[digit] = () => document.querySelectorAll("#codes input")[digit - 1]?.click();

// A key that comes while an item is being saved or loaded is dropped: it would land on one that nobody has heard.
async function whenFree(action) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await action();
  } catch (error) {
    say(error.message, true);
  }
  document.body.ariaBusy = busy = false;
}

function act(key) {
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (button ? button.checkVisibility() && !button.disabled : state?.item && queue !== "agreement") whenFree(actions[key]);
}

async function showAgreement() {
  const within = (row, name, spell) => (row[name] === null ? "" : spell(row[name]) + (row[`${name}_low`] === null ? "" : ` (${spell(row[`${name}_low`])} to ${spell(row[`${name}_high`])})`));
  const rows = (await ask("agreement")).map((row) => [row.coder, row.other_coder, row.over, row.compared,
    within(row, "agreed", (share) => `${Math.round(100 * share)}%`), within(row, "kappa", (kappa) => kappa.toFixed(2))]);
  find("#agreement tbody").replaceChildren(...rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)))));
  Object.assign(find("#empty"), { hidden: rows.length > 0, textContent: "No two coders have judged the same event yet." });
}

async function route() {
  for (const link of document.querySelectorAll(".sighted")) link.hidden = session.blind;
  const links = [...document.querySelectorAll(".tabs a[href^='#']")];
  const chosen = links.find((link) => link.hash === location.hash && !link.hidden) ?? links[0];
  for (const link of links) link.ariaCurrent = link === chosen ? "page" : null;
  find("#coder").textContent = session.coder + (session.blind ? ", blind" : "");
  [queue, state] = [chosen.hash.slice(1), null];
  find("#item").hidden = true;
  find("#agreement").hidden = !(find("#progress").hidden = queue === "agreement");
  document.activeElement.blur();
  await (queue === "agreement" ? showAgreement() : load(0));
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.key === "Escape" || (event.key === "Enter" && event.target.matches(".bounds input"))) event.target.blur();
  if (isTaken(event) || !Object.hasOwn(actions, key)) return;
  event.preventDefault();
  if (!event.repeat || ",.<>".includes(key)) act(key);
});
// After a click the focus goes back to the page, so that Space plays and does not press the button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, [type=radio]")?.blur());
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => act(button.dataset.key);
find("#coder").onclick = () => whenFree(() => signIn(true).then(route));
addEventListener("hashchange", () => ((busy = false), whenFree(route)));
whenFree(() => signIn().then(route));
