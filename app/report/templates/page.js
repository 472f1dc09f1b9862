// Ties the scene tabs, the matrix, the viewer, the tables and the address together.

let latestChoice = 0;
const ofScene = (selector, scene) => [...document.querySelectorAll(selector)].filter((node) => node.dataset.scene === scene.title);

// Causes are stored with the earlier picture as A, and once for pictures that differ by rounding.
function explanationOf(scene, a, b) {
  if (a.picture === b.picture) return "A and B agree.";
  if (a.picture === 0) return b.explanation;
  const swapped = (text) => text.replace(/\b[AB]\b/g, (letter) => (letter === "A" ? "B" : "A"));
  if (b.picture === 0) return swapped(a.explanation);
  const [kindA, kindB] = [a, b].map(({ picture }) => scene.kinds[picture]);
  if (kindA === kindB) return `The rounding differs, by at most ${brief(scene.matrix[a.picture][b.picture])}.`;
  const [first, second] = [Math.min(kindA, kindB), Math.max(kindA, kindB)];
  const text = first === 0 ? scene.entries.find(({ picture }) => picture === second).explanation : scene.causes[[first, second]];
  return kindA === first ? text : swapped(text);
}

function showCommands(scene, sides) {
  const rows = ofScene("section", scene).flatMap((section) => [...section.querySelectorAll(".how")]);
  const wasOpen = [...byId("commands").children].map(({ open }) => open);
  byId("commands").replaceChildren(
    ...sides.flatMap(({ label }, at) => {
      const how = rows.find((row) => row.dataset.label === label)?.querySelector("div");
      const summary = element("summary", {}, `Reproduce ${"AB"[at]}`);
      return how ? [element("details", wasOpen[at] ? { open: "" } : {}, summary, how.cloneNode(true))] : [];
    }),
  );
}

async function showPair(scene, a, b) {
  const choice = ++latestChoice;
  byId("viewer").setAttribute("aria-busy", true);
  const pictures = await Promise.all([a, b].map((entry) => pictureOf(scene, entry.picture)));
  const worst = await worstOf(scene, a.picture, b.picture, pictures);
  const slices = await Promise.all([a, b].map((entry) => slicesOf(scene, entry.picture)));
  if (choice !== latestChoice) return;
  for (const [id, { label, detail }] of [["side-a", a], ["side-b", b]]) {
    byId(id).replaceChildren(element("b", {}, label), " ", detail);
  }
  byId("explanation").textContent = explanationOf(scene, a, b);
  showPictures(pictures, worst, scene.border);
  showSlices(scene, a.picture, ...slices);
  showCommands(scene, [a, b]);
  showDiagram(scene, a, b);
  byId("viewer").setAttribute("aria-busy", false);
}

// The pair is given by its labels, and is the scene's own where it has no such.
function showScene(scene, labelA, labelB) {
  data.scenes.forEach((other, at) => {
    byId("scenes").children[at].setAttribute("aria-pressed", other === scene);
    for (const section of ofScene("section", other)) section.hidden = other !== scene;
  });
  for (const { content } of ofScene("template", scene)) byId("headline").replaceChildren(content.cloneNode(true));

  const hasMatrix = scene.matrix.length > 0;
  const choose = (row, column) => {
    const [a, b] = [scene.entries[row], scene.entries[column]];
    const address = hasMatrix ? { mode: scene.title, a: a.label, b: b.label } : { file: scene.title };
    if (!byId("scenes").hidden) history.replaceState(null, "", `#${new URLSearchParams(address)}`);
    markCell?.(row, column);
    showPair(scene, a, b);
  };
  byId("overview").hidden = !hasMatrix;
  byId("columns").classList.toggle("with-matrix", hasMatrix);
  const markCell = hasMatrix ? showMatrix(scene, choose) : null;
  const placeOf = (name, fallback) => {
    const at = scene.entries.findIndex(({ label }) => label === name);
    return at < 0 ? fallback : at;
  };
  choose(placeOf(labelA, scene.baseline), placeOf(labelB, scene.rival));
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const scene = data.scenes.find(({ title }) => title === (address.get("mode") ?? address.get("file")));
  showScene(scene ?? data.scenes[0], address.get("a"), address.get("b"));
}

// Where the browser keeps the clipboard from the page, the text is left selected.
async function copySnippet(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  const isCopied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copySnippet(target);
  if (!target.matches(".name button")) return;
  const how = target.closest("tr").nextElementSibling;
  how.hidden = !how.hidden;
  target.setAttribute("aria-expanded", !how.hidden);
});

const theme = document.documentElement.classList;
theme.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").addEventListener("click", () => theme.toggle("dark"));

if (data.scenes.length > 0) {
  for (const scene of data.scenes) {
    const tab = element("button", { type: "button" }, scene.title);
    tab.addEventListener("click", () => showScene(scene));
    byId("scenes").append(tab);
  }
  byId("scenes").hidden = data.scenes.length === 1 && data.scenes[0].matrix.length === 0;
  byId("explorer").hidden = false;
  startViewer();
  addEventListener("hashchange", followAddress);
  followAddress();
}
