// Talking to the server. Nothing is shown as saved until the server says that it is on the disk.
const base = new URL(".", document.currentScript.src);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const notice = make("p", { id: "notice", role: "status" });
document.body.append(notice);
function say(text, failed = false) {
  notice.textContent = text;
  notice.classList.toggle("failed", failed);
  clearTimeout(say.timer);
  if (!failed) say.timer = setTimeout(() => (notice.textContent = ""), 5000);
}

async function ask(path, body) {
  const sending = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(new URL(`api/${path}`, base), sending).catch(() => {
    throw new Error("The server does not answer. Start `bedside review` again, and open its new address.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const session = { heard: 0 };
async function signIn(again = false) {
  const given = await ask("session"), stored = JSON.parse(sessionStorage.getItem("coder"));
  let chosen = given.coder && !again ? { name: given.coder, blind: stored?.blind } : stored;
  if (!chosen || again) {
    const name = make("input", { required: true, maxLength: 80, pattern: ".*\\S.*", value: given.coder ?? stored?.name ?? "", readOnly: !!given.coder });
    const blind = make("input", { type: "checkbox", checked: given.blind || stored?.blind, disabled: given.blind });
    const form = make("form", { method: "dialog" }, make("h2", {}, "Who is coding?"), make("label", {}, "Your name ", name),
      make("label", {}, blind, " Blind: hide the scores and other coders' decisions"), make("button", {}, "Start"));
    const dialog = document.body.appendChild(make("dialog", { onclose: () => name.value.trim() || dialog.showModal() }, form));
    dialog.showModal();
    await new Promise((resolve) => (form.onsubmit = resolve));
    dialog.remove();
    chosen = { name: name.value.trim(), blind: blind.checked };
    sessionStorage.setItem("coder", JSON.stringify(chosen));
  }
  Object.assign(session, given, { coder: chosen.name, blind: given.blind || !!chosen.blind });
}

async function save(recording, decision, done) {
  const heard = session.heard;
  say("Saving…");
  try {
    await ask("decisions", { id: crypto.randomUUID(), recording, coder: session.coder, heard, ...decision });
  } catch (error) {
    say(`Not saved. ${error.message}`, true);
    return false;
  }
  session.heard -= heard;
  say(`Saved: ${done}`);
  return true;
}

if (typeof player !== "undefined") {
  let last = 0;
  player.audio?.addEventListener("seeking", () => (last = player.audio.currentTime));
  player.audio?.addEventListener("timeupdate", () => {
    const step = player.audio.currentTime - last;
    if (step > 0 && step < 2) session.heard += step;
    last = player.audio.currentTime;
  });
}

// Two number fields that follow a timeline's selection, and set it.
function boundsOf(timeline) {
  const fields = ["Start", "End"].map((name) => make("input", { type: "number", step: 0.01, min: 0, ariaLabel: name }));
  timeline.onselect = (span) => fields.forEach((field, index) => (field.value = span[index]));
  for (const field of fields) {
    field.onchange = () => {
      const [start, end] = fields.map((each) => each.valueAsNumber);
      if (start < end) timeline.select(start, end);
      else timeline.selection = null;
    };
  }
  return make("span", { className: "bounds" }, "From ", fields[0], " to ", fields[1], " s");
}
