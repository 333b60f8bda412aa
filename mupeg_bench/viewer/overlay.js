// Draws the boxes and their labels over the video.
const BOX_VALUES = 5;
const LABEL_HEIGHT = 17;
const LABEL_PADDING = 3;
const LONGEST_LABEL = 18; // characters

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

function boxesAt(scene, frame, scale) {
  const people = scene.people.map((person, index) => ({
    boxes: person.boxes,
    style: colour(index),
    text: `${person.subject ?? person.track}`,
  }));
  const own = (scene.own ?? []).map((track) => ({
    boxes: track.boxes,
    style: "#fff",
    text: `${track.track} ${track.answer ?? ""}`.trim(),
    isOwn: true,
  }));
  return [...people, ...own]
    .map((drawn) => ({ ...drawn, box: findBox(drawn.boxes, frame)?.map((value) => value * scale) }))
    .filter((drawn) => drawn.box);
}

// Names often differ only at their ends, so the middle goes.
function shortened(text) {
  const characters = [...text];
  if (characters.length <= LONGEST_LABEL) return text;
  const half = LONGEST_LABEL / 2;
  return [...characters.slice(0, half), "…", ...characters.slice(1 - half)].join("");
}

const covers = (a, b) =>
  Math.abs(a.y - b.y) < LABEL_HEIGHT && a.x < b.x + b.width && b.x < a.x + a.width;

// The free place that is nearest to the wanted one, or none if the picture is full. Such a place
// is level with the wanted one or touches another label, in each direction.
function placeLabel(wanted, placed, canvas) {
  const { width } = wanted;
  const within = (values, most) => new Set(values.map((value) => Math.max(0, Math.min(value, most))));
  const beside = placed.flatMap((other) => [other.x - width, other.x + other.width]);
  const stacked = placed.flatMap((other) => [other.y - LABEL_HEIGHT, other.y + LABEL_HEIGHT]);
  let [best, nearest] = [null, Infinity];
  for (const x of within([wanted.x, ...beside], canvas.clientWidth - width)) {
    for (const y of within([wanted.y, ...stacked], canvas.clientHeight - LABEL_HEIGHT)) {
      const distance = Math.hypot(x - wanted.x, y - wanted.y);
      if (distance < nearest && !placed.some((other) => covers({ x, y, width }, other))) {
        [best, nearest] = [{ x, y, width }, distance];
      }
    }
  }
  return best;
}

function drawOverlay(canvas, scene, frame, withBoxes) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  if (!withBoxes) return;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineWidth: 2, font: "13px system-ui, sans-serif", textBaseline: "middle" });
  const labels = [];
  for (const { box, style, text, isOwn } of boxesAt(scene, frame, canvas.clientWidth / scene.size[0])) {
    const [left, top, , height] = box;
    context.strokeStyle = style;
    context.setLineDash(isOwn ? [6, 4] : []);
    context.strokeRect(...box);

    const short = shortened(text);
    const corner = isOwn ? top + height : top;
    const wanted = {
      x: Math.round(left),
      y: Math.round(isOwn ? corner : corner - LABEL_HEIGHT),
      width: Math.ceil(context.measureText(short).width) + 2 * LABEL_PADDING,
    };
    const place = placeLabel(wanted, labels, canvas);
    if (!place) continue;
    labels.push({ ...place, style, text: short });
    // A line leads from the box to a label that had to move.
    context.beginPath();
    context.moveTo(left, corner);
    context.lineTo(Math.max(place.x, Math.min(left, place.x + place.width)), place.y + LABEL_HEIGHT / 2);
    context.stroke();
  }
  // Last, so that no box is drawn through a label.
  for (const { x, y, width, style, text } of labels) {
    context.fillStyle = style;
    context.fillRect(x, y, width, LABEL_HEIGHT);
    context.fillStyle = "#000";
    context.fillText(text, x + LABEL_PADDING, y + LABEL_HEIGHT / 2 + 1);
  }
}
