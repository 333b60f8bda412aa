// The address holds the filters and the open scene, as in #result=wrong&scene=ID.
// Controls only change the address, and `show` follows it, so Back and Forward stay true.
const filters = byId("filters").elements;
const fields = [...filters].filter((field) => field.name);
const sceneById = new Map(scenes.map((scene) => [scene.id, scene]));
let shown = scenes;
let typingIn = null;

function card(scene) {
  const [width, height] = scene.size;
  const src = `${media}/${scene.id}.jpg`;
  return element(
    "button",
    { className: "scene", onclick: () => go(scene) },
    element("img", { loading: "lazy", alt: "", width, height, src }),
    element("b", {}, scene.id),
    element("span", { className: "quiet" }, about(scene)),
    ...peopleOnCard(scene),
    ...(scene.alarms ?? []).map(describeAlarm),
  );
}

// Who is in the scene, and whom the submission named in it.
function namesIn(scene) {
  const people = [...scene.people, ...(scene.own ?? [])].flatMap(({ subject, answer }) => [subject, answer]);
  const alarms = (scene.alarms ?? []).map(([subject]) => subject);
  return [scene.id, scene.sequence, ...people, ...(scene.answers ?? []), ...alarms].filter(Boolean);
}

function passes(scene, text) {
  return (
    ["direction", "scenario"].every((key) => ["", scene[key]].includes(filters[key].value)) &&
    scene.overlap >= (filters.least.value || 0) &&
    scene.overlap <= (filters.most.value || 100) &&
    ["", failed(scene) ? "wrong" : "right"].includes(filters.result?.value ?? "") &&
    namesIn(scene).some((name) => name.toLowerCase().includes(text))
  );
}

function filter() {
  const text = filters.text.value.trim().toLowerCase();
  for (const scene of scenes) scene.card.hidden = !passes(scene, text);
  shown = scenes.filter((scene) => !scene.card.hidden);
  const wrong = judged ? `, ${shown.filter(failed).length} with a failure` : "";
  byId("count").textContent = `${shown.length} of ${scenes.length} scenes${wrong}`;
  byId("nothing").hidden = shown.length > 0;
  byId("clear").disabled = fields.every((field) => !field.value);
}

function show() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    const value = address.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    if (field.selectedIndex === -1) field.value = "";
  }
  filter();
  const scene = sceneById.get(address.get("scene"));
  byId("lost").hidden = Boolean(scene) || !address.has("scene");
  if (scene !== current) (scene ? play : stop)(scene);
  const position = shown.indexOf(scene);
  byId("position").textContent = position < 0 ? "filtered out" : `${position + 1} of ${shown.length}`;
  byId("previous").disabled = position <= 0;
  byId("next").disabled = position < 0 || position === shown.length - 1;
}

// Typing in one field is a single step of the history.
function go(scene, field = null) {
  const address = new URLSearchParams(fields.filter(({ value }) => value).map(({ name, value }) => [name, value]));
  if (scene) address.set("scene", scene.id);
  history[field && field === typingIn ? "replaceState" : "pushState"](null, "", `#${address}`);
  typingIn = field instanceof HTMLInputElement ? field : null;
  show();
}

function step(by) {
  const position = shown.indexOf(current);
  if (position >= 0 && shown[position + by]) go(shown[position + by]);
}

const KEYS = {
  " ": togglePause,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  ",": () => seek(shownFrame() - 1),
  ".": () => seek(shownFrame() + 1),
  b: () => byId("boxes").click(),
};

function pressKey(event) {
  const isBrowsers = event.altKey || event.ctrlKey || event.metaKey;
  const isSliders = event.target === byId("seek") && event.key.startsWith("Arrow");
  if (!current || isBrowsers || isSliders || !KEYS[event.key]) return;
  event.preventDefault(); // or Space would also press the button that has the focus
  if (event.type === "keydown") KEYS[event.key]();
}

for (const key of ["direction", "scenario"])
  for (const value of [...new Set(scenes.map((scene) => scene[key]))].sort())
    filters[key].append(element("option", { value }, value));
for (const scene of scenes) byId("scenes").append((scene.card = card(scene)));
Object.assign(byId("filters"), { oninput: (event) => go(null, event.target), onsubmit: () => false });
byId("clear").onclick = () => {
  byId("filters").reset();
  go(null);
};
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => go(null);
// Escape closes the dialog by itself. The event comes late, when another scene may be open.
byId("player").onclose = () => current && !byId("player").open && go(null);
document.onkeydown = document.onkeyup = pressKey;
window.onhashchange = () => {
  typingIn = null;
  show();
};
show();
