// Plays one scene, above its people and their windows.
const [video, canvas] = byId("stage").children;
const STAGE_HEIGHT = 52; // per cent of the screen's, at most
const NAMES_OF_WINDOWS = 3;
let current = null;
let windowCaptions = [];

const nameOrNobody = (name) => element("bdi", {}, name ?? "nobody");

function windowMark(scene, [start, right, named]) {
  const className = right ? "right" : "wrong";
  const title = `Window from frame ${start}: ${right ? "right" : `named ${named ?? "nobody"}`}`;
  const mark = element("button", { className, title, tabIndex: -1, onclick: () => seek(start) });
  mark.style.left = `${(100 * start) / scene.frames}%`;
  mark.style.width = `calc(${(100 * windowStep) / scene.frames}% + 0.5px)`; // leaves no seams
  return mark;
}

function wrongWindows(windows) {
  const counts = new Map();
  for (const [, right, named] of windows) if (!right) counts.set(named, (counts.get(named) ?? 0) + 1);
  if (!counts.size) return ["Every window is right."];
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, NAMES_OF_WINDOWS);
  const parts = commonest.flatMap(([named, count]) => [", ", nameOrNobody(named), ` (${count})`]);
  const others = counts.size - commonest.length;
  return ["Wrong windows named ", ...parts.slice(1), others ? ` and ${others} more.` : "."];
}

function personRow(scene, person, index) {
  const row = element("li", {}, describe(person));
  row.style.borderColor = colour(index);
  if (!person.windows) return row;
  const caption = element("span", { className: "here" });
  windowCaptions.push({ caption, byStart: new Map(person.windows.map((window) => [window[0], window])) });
  row.append(
    element("div", { className: "windows" }, ...person.windows.map((window) => windowMark(scene, window))),
    element("div", { className: "quiet named" }, element("span", {}, ...wrongWindows(person.windows)), caption),
  );
  return row;
}

function play(scene) {
  current = scene;
  const [width, height] = scene.size;
  byId("title").textContent = scene.id;
  byId("about").textContent = about(scene);
  byId("seek").max = scene.frames - 1;
  byId("unready").hidden = true;
  byId("stage").style.aspectRatio = width / height;
  byId("stage").style.maxWidth = `${(STAGE_HEIGHT * width) / height}vh`;
  windowCaptions = [];
  byId("people").replaceChildren(
    ...scene.people.map((person, index) => personRow(scene, person, index)),
    ...(scene.alarms ?? []).map((alarm) => element("li", {}, describeAlarm(alarm))),
  );
  byId("answers").textContent = scene.answers ? `Answers that count: ${scene.answers.join(", ")}` : "";
  byId("own-legend").hidden = !scene.own;
  byId("window-legend").hidden = !windowCaptions.length;
  if (!byId("player").open) byId("player").showModal();
  video.autoplay = true;
  loadClip(scene);
  draw(0);
}

// A plain server, such as Python's, sends no part of a file, and a browser then cannot seek in it.
async function loadClip(scene) {
  unloadClip();
  let address = `${media}/${scene.id}.mp4`;
  if (location.protocol !== "file:") {
    const clip = await fetch(address)
      .then((response) => (response.ok ? response.blob() : null))
      .catch(() => null);
    if (scene !== current) return;
    if (!clip) return video.onerror();
    address = URL.createObjectURL(clip);
  }
  video.src = address;
}

function unloadClip() {
  URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  video.load();
}

function stop() {
  current = null;
  unloadClip();
  byId("player").close();
}

function seek(wanted) {
  const frame = Math.max(0, Math.min(wanted, current.frames - 1));
  video.autoplay = false;
  video.pause();
  video.currentTime = (frame + 0.5) / current.fps;
  draw(frame);
}

function togglePause() {
  if (video.paused) video.play().catch(() => {}); // it is cut short if another scene is opened
  else video.pause();
}

const shownFrame = () => byId("seek").valueAsNumber;

function draw(frame) {
  byId("seek").value = frame;
  byId("frame").textContent = `${frame} / ${current.frames - 1}`;
  byId("people").style.setProperty("--playhead", `${(100 * (frame + 0.5)) / current.frames}%`);
  for (const entry of windowCaptions) {
    const window = entry.byStart.get(frame - (frame % windowStep));
    if (window === entry.shown) continue;
    entry.shown = window;
    const [, right, named] = window ?? [];
    entry.caption.replaceChildren(...(window ? ["now: ", right ? "right" : nameOrNobody(named)] : []));
  }
  drawOverlay(canvas, current, frame, byId("boxes").checked);
}

function followVideo(_, presented) {
  if (presented && current && !video.seeking) draw(Math.round(presented.mediaTime * current.fps));
  video.requestVideoFrameCallback(followVideo);
}

byId("play").onclick = togglePause;
byId("seek").oninput = () => seek(shownFrame());
byId("boxes").onchange = window.onresize = () => current && draw(shownFrame());
video.onplay = video.onpause = video.onemptied = () =>
  (byId("play").textContent = video.paused ? "Play" : "Pause");
video.onerror = () => (byId("unready").hidden = false);
followVideo();
