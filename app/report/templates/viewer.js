// Two pictures behind a swipe or a flicker, and their heat map, with one zoom and one marked pixel.

const view = {
  a: null,
  b: null,
  // The pair's own pictures, which a look at its worst pixel may have replaced.
  pictures: [],
  worst: null,
  border: 0,
  choices: [],
  centre: [0, 0],
  marked: null,
  flickerShowsB: false,
};
const [pairCanvas, heatCanvas] = [byId("pair"), byId("heat")];

function centreOn(x, y) {
  view.centre = [x + 0.5, y + 0.5];
}

// Where the picture's corner falls on a canvas, and the size of its pixels there.
function placement() {
  const { width, height } = view.a;
  const fitted = Math.min(pairCanvas.width / width, pairCanvas.height / height);
  const zoom = Number(byId("zoom").value);
  const scale = zoom ? zoom * devicePixelRatio : fitted;
  const corner = (room, length, centre) =>
    length * scale <= room ? (room - length * scale) / 2 : clamp(room / 2 - centre * scale, room - length * scale, 0);
  return {
    scale,
    x: Math.round(corner(pairCanvas.width, width, view.centre[0])),
    y: Math.round(corner(pairCanvas.height, height, view.centre[1])),
  };
}

function drawLayer(canvas, layer, from = 0) {
  const context = canvas.getContext("2d");
  const { scale, x, y } = placement();
  context.save();
  context.beginPath();
  context.rect(from, 0, canvas.width, canvas.height);
  context.clip();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingEnabled = scale < 1;
  context.imageSmoothingQuality = "high";
  if (layer) context.drawImage(layer, x, y, layer.width * scale, layer.height * scale);
  context.restore();
}

function outline(canvas, ...box) {
  const context = canvas.getContext("2d");
  for (const [colour, width] of [["#000", 3], ["#fff", 1]]) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width * devicePixelRatio });
    context.strokeRect(...box);
  }
}

function drawBadge(letter, atRight) {
  const context = pairCanvas.getContext("2d");
  const side = 22 * devicePixelRatio;
  const x = atRight ? pairCanvas.width - 1.3 * side : 0.3 * side;
  context.fillStyle = "#000b";
  context.fillRect(x, 0.3 * side, side, side);
  Object.assign(context, { fillStyle: "#fff", textAlign: "center", font: `bold ${0.6 * side}px sans-serif` });
  context.fillText(letter, x + side / 2, 1.02 * side);
}

function draw() {
  if (!view.a) return;
  const width = Math.round(pairCanvas.clientWidth * devicePixelRatio);
  const height = Math.round(width * clamp(view.a.height / view.a.width, 0.4, 1.1));
  for (const canvas of [pairCanvas, heatCanvas]) Object.assign(canvas, { width, height });

  const flickers = byId("flicker").checked;
  // B is drawn over A from the left, so that each end of the swipe shows the side that it names.
  const share = flickers ? Number(view.flickerShowsB) : byId("swipe").value / 100;
  const split = Math.round(share * width);
  drawLayer(pairCanvas, view.layerB);
  drawLayer(pairCanvas, view.layerA, split);
  drawLayer(heatCanvas, view.layerHeat);
  if (share > 0 && share < 1) outline(pairCanvas, split + 0.5, -9, 0, height + 18);
  if (share > 0) drawBadge("B", false);
  if (share < 1) drawBadge("A", !flickers);

  if (!view.marked) return;
  const { scale, x, y } = placement();
  const side = Math.max(scale, 7 * devicePixelRatio);
  const [left, top] = [x, y].map((corner, axis) => corner + (view.marked[axis] + 0.5) * scale - side / 2);
  for (const canvas of [pairCanvas, heatCanvas]) outline(canvas, left, top, side, side);
}

function showReadout(place) {
  if (!place) {
    byId("readout").textContent = "Point at a pixel to read its values. Drag to move when zoomed in.";
    return;
  }
  const [x, y] = place;
  const [fullX, fullY] = [view.a.left + x, view.a.top + y];
  const isWorst = view.worst?.x === fullX && view.worst.y === fullY && showsPlane(view.choice, view.worst.plane);
  const valuesOf = (picture, side) => {
    if (x >= picture.width || y >= picture.height) return "nothing";
    const values = planeOffsets(picture, view.choice).map((offset) => picture.values[offset + y * picture.width + x]);
    if (isWorst) values[view.choice.channel === null ? view.worst.plane % picture.channels : 0] = view.worst.values[side];
    return picture.exact ? values.map((value) => brief(value, 17)).join(", ") : `about ${values.map((value) => brief(value)).join(", ")}`;
  };
  const size = isWorst ? view.worst.size : view.heat?.apart[y * view.a.width + x];
  const apart = view.heat ? `; they differ by ${brief(size)}` : "";
  byId("readout").textContent =
    `At x ${view.border + fullX}, y ${view.border + fullY}: A is ${valuesOf(view.a, 0)}; B is ${valuesOf(view.b, 1)}${apart}.`;
}

function showsPlane({ slice, channel }, plane) {
  return slice === Math.floor(plane / view.a.channels) && [null, plane % view.a.channels].includes(channel);
}

function mark(x, y) {
  view.marked = [clamp(x, 0, view.a.width - 1), clamp(y, 0, view.a.height - 1)];
  showReadout(view.marked);
}

function showPlane() {
  const { a, b } = view;
  view.choice = view.choices[byId("plane").selectedIndex];
  view.layerA = paintPicture(a, view.choice);
  view.layerB = paintPicture(b, view.choice);
  view.heat = sameShape(a, b) ? differences(a, b, view.choice) : null;
  view.layerHeat = view.heat && paintHeat(a, view.heat);
  const worst = view.heat?.apart[view.heat.worst];
  let caption = worst > 0 ? "Difference between A and B" : "No difference here";
  if (view.worst?.pictures && view.a === view.pictures[0]) {
    caption = `${worst > 0 ? "Difference" : "No difference"} in this part; elsewhere it reaches ${brief(view.worst.size)}`;
  }
  if (worst === Infinity) caption += "; cyan marks NaN or infinity on one side";
  showLegend(byId("heat-legend"), view.heat?.largest, view.heat ? caption : "The shapes differ, so there is no heat map");
  byId("worst").disabled = !(worst > 0 || view.worst);
  showReadout(view.marked);
  draw();
}

function describePart({ left, top, width, height, fullWidth, fullHeight, planes, allPlanes }) {
  const parts = [];
  if (width < fullWidth || height < fullHeight) {
    parts.push(`the ${width}x${height} pixels from x ${view.border + left}, y ${view.border + top} of ${fullWidth}x${fullHeight}`);
  }
  if (planes < allPlanes) parts.push(`${planes} of ${allPlanes} planes`);
  return parts.length === 0 ? "" : `To stay small, this page holds only parts. These are ${parts.join(", in ")}. The tables cover everything.`;
}

function showParts([a, b]) {
  const richer = b.channels > a.channels && b.channels <= 4 ? b : a;
  const choices = planeChoices(richer, [3, 4].includes(richer.channels) || (richer.channels === 2 && !sameShape(a, b)));
  const keepsPlace = view.a && ["width", "height", "left", "top"].every((key) => view.a[key] === a[key]);
  const keepsPlanes = String(choices.map(({ name }) => name)) === String(view.choices.map(({ name }) => name));
  Object.assign(view, { a, b, choices });
  if (!keepsPlace) {
    view.marked = null;
    view.centre = [a.width / 2, a.height / 2];
  }
  if (!keepsPlace || !keepsPlanes) {
    byId("plane").replaceChildren(...choices.map(({ name }) => element("option", {}, name)));
    byId("plane-picker").hidden = choices.length < 2;
    // Of many planes, the one that differs most is the one to see first.
    const largest = choices.map((choice) => (sameShape(a, b) ? differences(a, b, choice).largest : 0));
    byId("plane").selectedIndex = largest.reduce((best, value, at) => (value > largest[best] ? at : best), 0);
  }
  byId("worst").textContent = a === view.pictures[0] ? "Worst pixel" : "Back";
  byId("part").textContent = describePart(a);
  showPlane();
}

function showPictures(pictures, worst, border) {
  Object.assign(view, { pictures, worst, border });
  showParts(pictures);
}

function showWorst() {
  const { worst } = view;
  if (view.a !== view.pictures[0]) return showParts(view.pictures);
  if (worst?.pictures) showParts(worst.pictures);
  if (worst && !showsPlane(view.choice, worst.plane)) {
    byId("plane").selectedIndex = view.choices.findIndex((choice) => showsPlane(choice, worst.plane));
    showPlane();
  }
  const { left, top, width } = view.a;
  mark(...(worst ? [worst.x - left, worst.y - top] : [view.heat.worst % width, Math.floor(view.heat.worst / width)]));
  centreOn(...view.marked);
  if (placement().scale < 8 * devicePixelRatio) byId("zoom").value = 8;
  draw();
}

function listenTo(canvas) {
  const pixelAt = (event) => {
    const { scale, x, y } = placement();
    const place = [event.offsetX * devicePixelRatio - x, event.offsetY * devicePixelRatio - y].map((at) => Math.floor(at / scale));
    const inside = place[0] >= 0 && place[1] >= 0 && place[0] < view.a.width && place[1] < view.a.height;
    return inside ? place : null;
  };
  canvas.addEventListener("pointerdown", (event) => {
    const place = pixelAt(event);
    if (!place) return;
    mark(...place);
    if (byId("zoom").selectedIndex === 0) centreOn(...place);
    draw();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!view.a) return;
    showReadout(pixelAt(event) ?? view.marked);
    if (event.buttons !== 1) return;
    const { scale, x, y } = placement();
    view.centre = [
      (canvas.width / 2 - x - event.movementX * devicePixelRatio) / scale,
      (canvas.height / 2 - y - event.movementY * devicePixelRatio) / scale,
    ];
    draw();
  });
  canvas.addEventListener("pointerleave", () => showReadout(view.marked));
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in arrows)) return;
    event.preventDefault();
    const from = view.marked ?? view.centre.map(Math.floor);
    mark(...from.map((at, axis) => at + arrows[event.key][axis] * (event.shiftKey ? 10 : 1)));
    centreOn(...view.marked);
    draw();
  });
}

function startViewer() {
  const zooms = [1, 2, 4, 8, 16, 32].map((zoom) => element("option", { value: zoom }, `${zoom}x`));
  byId("zoom").append(element("option", { value: 0 }, "fit"), ...zooms);
  for (const id of ["zoom", "swipe", "flicker"]) byId(id).addEventListener("input", draw);
  byId("plane").addEventListener("input", showPlane);
  byId("worst").addEventListener("click", showWorst);
  [pairCanvas, heatCanvas].forEach(listenTo);
  addEventListener("resize", draw);
  setInterval(() => {
    view.flickerShowsB = !view.flickerShowsB;
    if (byId("flicker").checked) draw();
  }, 500);
}

