// The scenes, and the words for each. The other scripts build on this one.
const byId = (id) => document.getElementById(id);
const { scenes, media, colours, judged, windowStep } = JSON.parse(byId("data").textContent);
const PEOPLE_ON_CARD = 10;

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
