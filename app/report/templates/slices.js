// A volume's three slices through one voxel: for A, for B and for their difference.

const sliceAxes = [["z", 0, 1], ["y", 0, 2], ["x", 1, 2]];

function slicesOf(scene, index) {
  return scene.slices && Promise.all(scene.slices.map((slice) => slice.pictures[index] && pictureOf(slice, index)));
}

// In its true proportions, with z upwards.
function sliceCell(canvas, picture, extent, [, across, down]) {
  if (!canvas) return element("td");
  const length = (axis, held, whole) => (extent ? (extent[axis] * held) / whole : held);
  const ratio = clamp(length(across, picture.width, picture.fullWidth) / length(down, picture.height, picture.fullHeight), 0.125, 8);
  Object.assign(canvas.style, { aspectRatio: ratio, width: `${100 * Math.min(ratio, 1)}%` });
  canvas.classList.toggle("upwards", down === 2);
  return element("td", {}, canvas);
}

function showSlices(scene, index, a, b) {
  byId("slices").hidden = !a?.[0] || !b?.[0];
  if (byId("slices").hidden) return;
  const choice = { slice: 0, channel: a[0].channels > 1 ? null : 0 };
  // One window and one scale serve all, so that equal shades are equal values.
  const shown = [Math.min(...a.map((one) => one.shown[0])), Math.max(...a.map((one) => one.shown[1]))];
  const heats = a.map((one, at) => (sameShape(one, b[at]) ? differences(one, b[at], choice) : null));
  const largest = Math.max(...heats.map((heat) => heat?.largest ?? 0));
  const row = (name, pictures, paint) =>
    element("tr", {}, element("th", { scope: "row" }, name),
      ...pictures.map((one, at) => sliceCell(paint(one, at), one, scene.extent, sliceAxes[at])));
  const grey = (one) => paintPicture({ ...one, shown }, choice);
  const heads = scene.slices.map(({ at }, axis) => element("th", { scope: "col" }, `${sliceAxes[axis][0]} ${at[index]}`));
  byId("slice-table").replaceChildren(
    element("tr", {}, element("td"), ...heads),
    row("A", a, grey),
    row("B", b, grey),
    ...(heats[0] ? [row("B - A", a, (one, at) => heats[at] && paintHeat(one, { ...heats[at], largest }))] : []),
  );
  showLegend(byId("slice-legend"), largest, "Across: x, x and y. In the last two, z runs upwards.");
}

