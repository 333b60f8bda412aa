"use strict";
const byId = (id) => document.getElementById(id);
const { scenes, media, colours, judged } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const [video, canvas] = byId("stage").children;
const WINDOW_STEP = 5;
const LABEL_HEIGHT = 17;
const BOX_VALUES = 5;
const PEOPLE_ON_CARD = 10;
let shown = scenes;
let current = null;

// Text only ever enters the page through here or textContent, and so never as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const failed = (scene) => "alarms" in scene || scene.people.some((person) => person.verdict !== "right");
const kind = (scene) => scene.sequence ?? `${scene.direction} · ${scene.scenario}`;
const about = (scene) => `${kind(scene)} · ${scene.overlap}%\u00a0overlap`;
const colour = (index) => `rgb(${colours[index % colours.length]})`;

function describe(person) {
  const label = person.subject ?? `track ${person.track}`;
  const name = element("bdi", {}, person.stranger ? `${label} (stranger)` : label);
  if (!judged) return element("span", {}, name);
  if (person.verdict === "right") return element("span", { className: "right" }, "✓ ", name);
  const taken = person.answer && person.answer !== person.subject;
  const why = taken ? [" taken for ", element("bdi", {}, person.answer)] : [` ${person.verdict}`];
  return element("span", { className: "wrong" }, "✗ ", name, ...why);
}

function describeAlarm([subject, percent]) {
  const name = element("bdi", {}, subject);
  return element("span", { className: "wrong" }, `✗ false alarm at ${percent}%: `, name);
}

// A real scene may hold hundreds. Its card has room for a few, and its failures come first.
function peopleOnCard(scene) {
  const more = scene.people.length - PEOPLE_ON_CARD;
  if (more <= 0) return scene.people.map(describe);
  const rank = (person) => 2 * (person.verdict === "right") + !person.subject;
  const first = [...scene.people].sort((a, b) => rank(a) - rank(b)).slice(0, PEOPLE_ON_CARD);
  return [...first.map(describe), element("span", { className: "quiet" }, `and ${more} more`)];
}

function card(scene) {
  const [width, height] = scene.size;
  const src = `${media}/${scene.id}.jpg`;
  return element(
    "button",
    { className: "scene", onclick: () => open(scene) },
    element("img", { loading: "lazy", alt: "", width, height, src }),
    element("b", {}, scene.id),
    element("span", { className: "quiet" }, about(scene)),
    ...peopleOnCard(scene),
    ...(scene.alarms ?? []).map(describeAlarm),
  );
}

function passes(scene, text) {
  const names = [scene.id, scene.sequence ?? "", ...scene.people.map((person) => person.subject ?? "")];
  return (
    ["direction", "scenario"].every((key) => ["", scene[key]].includes(filters[key].value)) &&
    scene.overlap >= (filters.least.value || 0) &&
    scene.overlap <= (filters.most.value || 100) &&
    ["", failed(scene) ? "wrong" : "right"].includes(filters.result?.value ?? "") &&
    names.some((name) => name.toLowerCase().includes(text))
  );
}

function filter() {
  const text = filters.text.value.trim().toLowerCase();
  for (const scene of scenes) scene.card.hidden = !passes(scene, text);
  shown = scenes.filter((scene) => !scene.card.hidden);
  const wrong = judged ? `, ${shown.filter(failed).length} with a failure` : "";
  byId("count").textContent = `${shown.length} of ${scenes.length} scenes${wrong}`;
}

function seek(frame) {
  video.pause();
  video.currentTime = (frame + 0.5) / current.fps;
}

function windowStrip(scene, windows) {
  const marks = windows.map(([start, right]) => {
    const className = right ? "right" : "wrong";
    const title = `Window from frame ${start}: ${className}`;
    const mark = element("button", { className, title, onclick: () => seek(start) });
    mark.style.left = `${(100 * start) / scene.frames}%`;
    mark.style.width = `${(100 * WINDOW_STEP) / scene.frames}%`;
    return mark;
  });
  return element("div", { className: "windows" }, ...marks);
}

function personRow(scene, person, index) {
  const row = element("li", {}, describe(person));
  row.style.borderColor = colour(index);
  if (person.windows) row.append(windowStrip(scene, person.windows));
  return row;
}

function open(scene) {
  current = scene;
  const [width, height] = scene.size;
  const position = shown.indexOf(scene);
  byId("title").textContent = scene.id;
  byId("about").textContent = about(scene);
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === shown.length - 1;
  byId("seek").max = scene.frames - 1;
  byId("unready").hidden = true;
  byId("stage").style.aspectRatio = width / height;
  byId("stage").style.maxWidth = `${(58 * width) / height}vh`;
  byId("people").replaceChildren(...scene.people.map((person, i) => personRow(scene, person, i)));
  for (const alarm of scene.alarms ?? []) byId("people").append(element("li", {}, describeAlarm(alarm)));
  byId("answers").textContent = scene.answers ? `Answers that count: ${scene.answers.join(", ")}` : "";
  byId("legend").textContent = [
    scene.own ? "Dashed boxes are the submission's tracks." : "",
    scene.people.some((person) => person.windows)
      ? "Tall red marks are where wrong windows start."
      : "",
  ].join(" ");
  Object.assign(video, { autoplay: true, src: `${media}/${scene.id}.mp4` });
  if (!byId("player").open) byId("player").showModal();
  draw(0);
}

// Boxes go by frame, and a long scene has too many to look through at every frame.
function findBox(boxes, frame) {
  let [low, high] = [0, boxes.length / BOX_VALUES];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (boxes[middle * BOX_VALUES] < frame) low = middle + 1;
    else high = middle;
  }
  const at = low * BOX_VALUES;
  return boxes[at] === frame ? boxes.slice(at + 1, at + BOX_VALUES) : null;
}

function drawBox(context, boxes, frame, style, text, own) {
  const box = findBox(boxes, frame);
  if (!box) return;
  const scale = canvas.clientWidth / current.size[0];
  const [left, top, width, height] = box.map((value) => value * scale);
  context.setLineDash(own ? [6, 4] : []);
  context.strokeStyle = context.fillStyle = style;
  context.strokeRect(left, top, width, height);
  const textWidth = context.measureText(text).width + 6;
  let y = own ? top + height : top - LABEL_HEIGHT;
  const x = Math.max(0, Math.min(left, canvas.clientWidth - textWidth));
  // People who overlap keep both labels.
  const collides = (other) =>
    Math.abs(other.y - y) < LABEL_HEIGHT - 1 && x < other.x + other.textWidth && other.x < x + textWidth;
  while (context.labels.some(collides)) y += own ? LABEL_HEIGHT : -LABEL_HEIGHT;
  y = Math.max(0, Math.min(y, canvas.clientHeight - LABEL_HEIGHT));
  context.labels.push({ x, y, textWidth });
  context.fillRect(x, y, textWidth, LABEL_HEIGHT);
  context.fillStyle = "#000";
  context.fillText(text, x + 3, y + 13);
}

function draw(frame) {
  byId("seek").value = frame;
  byId("frame").textContent = `${frame} / ${current.frames - 1}`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  if (!byId("boxes").checked) return;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineWidth: 2, font: "13px system-ui, sans-serif", labels: [] });
  current.people.forEach((person, index) =>
    drawBox(context, person.boxes, frame, colour(index), person.subject ?? person.track, false),
  );
  for (const track of current.own ?? [])
    drawBox(context, track.boxes, frame, "#fff", `${track.track} ${track.answer ?? ""}`, true);
}

function followVideo(_, presented) {
  if (presented) draw(Math.round(presented.mediaTime * current.fps));
  video.requestVideoFrameCallback(followVideo);
}

function step(by) {
  const scene = shown[shown.indexOf(current) + by];
  if (scene) open(scene);
}

for (const key of ["direction", "scenario"])
  for (const value of [...new Set(scenes.map((scene) => scene[key]))].sort())
    filters[key].append(element("option", { value }, value));
for (const scene of scenes) byId("scenes").append((scene.card = card(scene)));
Object.assign(byId("filters"), { oninput: filter, onsubmit: () => false });
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => byId("player").close();
byId("play").onclick = () => (video.paused ? video.play() : video.pause());
byId("seek").oninput = (event) => seek(event.target.valueAsNumber);
byId("boxes").onchange = () => draw(byId("seek").valueAsNumber);
byId("player").onclose = () => video.pause();
document.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && byId("player").open && event.target !== byId("seek")) step(by);
};
video.onplay = video.onpause = () => (byId("play").textContent = video.paused ? "Play" : "Pause");
video.onerror = () => (byId("unready").hidden = false);
followVideo();
filter();
