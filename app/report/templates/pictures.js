// Unpacks what scene_picture.cpp stored, and paints it.

const notFiniteCode = 0xffff;
const notFiniteColour = [0, 229, 255];

async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpack(scene, index) {
  const stored = scene.pictures[index];
  const base = "parent" in stored ? await pictureOf(scene, stored.parent) : null;
  const bytes = await inflate(stored.data);
  const values = new Float64Array(bytes.length / 2);
  for (let at = 0; at < values.length; at++) {
    const code = bytes[at] | (bytes[values.length + at] << 8);
    const value = code === notFiniteCode ? NaN : stored.offset + stored.step * code;
    values[at] = value + ((base && base.values[at]) || 0);
  }
  // Each of these is the first that is stored, how many are, and how many there are in all.
  const [firstPlane, planes, allPlanes] = stored.planes;
  const [left, width, fullWidth] = stored.x;
  const [top, height, fullHeight] = stored.y;
  return {
    values, firstPlane, planes, allPlanes, left, width, fullWidth, top, height, fullHeight,
    channels: stored.channels,
    shown: base ? base.shown : stored.shown,
    exact: stored.exact && (!base || base.exact),
  };
}

function pictureOf(scene, index) {
  return (scene.pictures[index].unpacked ??= unpack(scene, index));
}

// Where two pictures truly differ most, with their values there. If the page holds another part of
// them, `pictures` are the few pixels around that place. Nothing for a page of a single pair.
async function worstOf(scene, indexA, indexB, pictures) {
  const stored = scene.worst[[Math.min(indexA, indexB), Math.max(indexA, indexB)]];
  if (!stored) return null;
  const order = indexA < indexB ? [0, 1] : [1, 0];
  const [plane, y, x] = stored.at;
  const patchOf = async (at, side) => ({ ...(await pictureOf(stored, at)), shown: pictures[side].shown });
  return {
    plane, x, y,
    size: scene.matrix[indexA][indexB] ?? Infinity,
    values: order.map((at) => stored.values[at] ?? NaN),
    pictures: stored.pictures && (await Promise.all(order.map(patchOf))),
  };
}

function sameShape(a, b) {
  return ["fullWidth", "fullHeight", "allPlanes"].every((key) => a[key] === b[key]);
}

// What the plane picker offers: each slice in colour if it may have any, then each plane alone.
function planeChoices({ firstPlane, planes, allPlanes, channels }, hasColour) {
  return range(planes).flatMap((plane) => {
    const slice = Math.floor((firstPlane + plane) / channels);
    const channel = (firstPlane + plane) % channels;
    const nameOf = (what) => [allPlanes > channels && `slice ${slice}`, what].filter(Boolean).join(", ");
    const alone = { name: nameOf(channels > 1 && `channel ${channel}`), slice, channel };
    return channel === 0 && hasColour ? [{ name: nameOf("colour"), slice, channel: null }, alone] : [alone];
  });
}

// The offsets of a choice's planes in `values`. In colour, each picture has channels of its own.
function planeOffsets({ firstPlane, planes, channels, width, height }, { slice, channel }) {
  const chosen = channel === null ? range(Math.min(channels, 4)) : [Math.min(channel, channels - 1)];
  return chosen.map((at) => clamp(slice * channels + at - firstPlane, 0, planes - 1) * width * height);
}

function painted({ width, height }, paintPixel) {
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) paintPixel(image.data, pixel);
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function paintPicture(picture, choice) {
  const [black, white] = picture.shown;
  const gain = 255 / (white - black || 1);
  const offsets = planeOffsets(picture, choice);
  const sources = offsets.length > 2 ? offsets : [offsets[0], offsets[0], ...offsets];
  return painted(picture, (bytes, pixel) => {
    for (let channel = 0; channel < sources.length; channel++) {
      const value = picture.values[sources[channel] + pixel];
      if (Number.isNaN(value)) return bytes.set(notFiniteColour, 4 * pixel);
      bytes[4 * pixel + channel] = (value - black) * gain;
    }
  });
}

// Each pixel's largest difference, which is infinite where only one side is finite.
function differences(a, b, choice) {
  const apart = new Float64Array(a.width * a.height);
  for (const offset of planeOffsets(a, choice)) {
    for (let pixel = 0; pixel < apart.length; pixel++) {
      const x = a.values[offset + pixel];
      const y = b.values[offset + pixel];
      const distance = Number.isNaN(x) === Number.isNaN(y) ? Math.abs(y - x) : Infinity;
      if (distance > apart[pixel]) apart[pixel] = distance;
    }
  }
  let largest = 0;
  let worst = 0;
  for (let pixel = 0; pixel < apart.length; pixel++) {
    if (apart[pixel] > largest && apart[pixel] < Infinity) largest = apart[pixel];
    if (apart[pixel] > apart[worst]) worst = pixel;
  }
  return { apart, largest, worst };
}

function paintHeat(picture, { apart, largest }) {
  return painted(picture, (bytes, pixel) => {
    const finite = apart[pixel] < Infinity;
    bytes.set(finite ? heatColours[heatLevel(apart[pixel], largest)] : notFiniteColour, 4 * pixel);
  });
}

