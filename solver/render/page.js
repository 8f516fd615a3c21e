// Shows one of the page's frames. Each lists the parts of the board that differ from the last.
"use strict";
const PLAY_MS = 700;
const GLIDE = { duration: 220, easing: "ease-out" };
// In pixels: the narrowest card that can be read, the most that labels add to the table's height,
// and the side of a mark on the curve.
const [NARROWEST, LABELS, MARK] = [24, 70, 24];
// A card as the list draws it, or as a review's text names it.
const CARD = /<b class="chip.*?<\/b>|\b(?:10|[2-9AJQK])[CHSD]\b/g;

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
const [board, bar, slider, list, curve] = ["board", "bar", "slider", "moves", "curve"].map(byId);
const frames = JSON.parse(byId("frames").textContent);
frames.forEach((frame, step) => (frame.parts = { ...frames[step - 1]?.parts, ...frame.parts }));
const last = frames.length - 1;
// Each card's picture and chip, by its number. The last is a back.
const deck = [...byId("deck").content.children].map((card) => card.children);
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const cards = () => all("#board [data-card]");
// On a page that does not peek: each text, and the first step at which it may name its cards.
const secrets = [
  ...all(".fair #moves span").map((element, step) => [element, step]),
  ...all(".fair #marks span").map((element) => [element, Number(element.parentNode.dataset.go)]),
  ...all(".fair :is(header, footer) :is(p, li)").map((element) => [element, last]),
].map(([element, from]) => ({ element, from, words: element.innerHTML, isHidden: false }));
// Another game may be written over this file, and should open at its start.
const memoryKey = `${document.title} ${byId("frames").textContent.length}`;
let now = 0;
let player = null;

function draw(frame) {
  for (const part of all("#board [data-part]")) {
    const held = frame.parts[part.dataset.part];
    if (held === part.held) continue;
    part.held = held;
    const form = part.matches(".chips") ? 1 : 0;
    if (part.matches("b")) part.textContent = held;
    else part.replaceChildren(...held.map((card) => deck.at(card ?? -1)[form].cloneNode(true)));
  }
  for (const kind of ["moved", "better"]) {
    const name = deck[frame[kind]]?.[0].dataset.card;
    for (const card of cards()) card.classList.toggle(kind, card.dataset.card === name);
  }
  fit();
}

// Even a card that is in view now is hidden in later steps, or it could give away a shuffle.
function hideLaterCards(step) {
  for (const secret of secrets.filter(({ from, isHidden }) => isHidden !== step < from)) {
    secret.isHidden = step < secret.from;
    secret.element.innerHTML = secret.isHidden ? secret.words.replace(CARD, "??") : secret.words;
  }
  const texts = all("#marks span");
  all("#curve button").forEach((mark, n) => (mark.title = mark.ariaLabel = texts[n].textContent));
}

// How far down the window is free of the control bar, and where the longest pile ends.
const room = () => innerHeight - 4 - (getComputedStyle(bar).position === "sticky" ? box(bar).height : 0);
const tableEnd = () => Math.max(...all("#board .fan").map((pile) => box(pile).bottom));

function fit() {
  board.style.removeProperty("--fits");
  const scale = (room() - LABELS) / (tableEnd() - box(board).top - LABELS);
  const width = scale * box(board.querySelector(".slot")).width;
  if (scale < 1) board.style.setProperty("--fits", `${Math.max(width, NARROWEST)}px`);
}

// A curve above the table stays in view, as far as there is room for it.
function scrollToTable() {
  const figure = curve?.parentNode;
  (figure && box(figure).top < box(board).top ? figure : board).scrollIntoView();
  scrollBy(0, Math.max(0, Math.ceil(tableEnd() - room())));
}

// Each mark takes the free spot nearest to its point, mistakes first. Any left over are in the list.
function spreadMarks() {
  const { width, height } = box(curve);
  const ticks = (length) => Array.from({ length: length / 4 + 1 }, (_, n) => 4 * n);
  const grid = ticks(width).flatMap((x) => ticks(height).map((y) => [x, y]));
  const taken = [];
  const isFree = ([x, y]) => taken.every(([a, b]) => Math.max(Math.abs(x - a), Math.abs(y - b)) >= MARK);
  for (const mark of new Set([...all("#curve button:has(.mistake)"), ...all("#curve button")])) {
    const x = (parseFloat(mark.style.left) * width) / 100;
    const y = (parseFloat(mark.style.bottom) * height) / 100;
    // Up or down is better than sideways, which reads as another move.
    const distance = ([a, b]) => Math.hypot(2 * (a - x), b - y);
    const [spot] = [[x, y], ...grid].filter(isFree).sort((one, other) => distance(one) - distance(other));
    mark.hidden = !spot;
    if (!spot) continue;
    taken.push(spot);
    const [right, up] = [spot[0] - x, spot[1] - y];
    mark.style.margin = `0 0 ${up - MARK / 2}px ${right - MARK / 2}px`;
    mark.style.setProperty("--stem", `${Math.hypot(right, up)}px`);
    mark.style.setProperty("--towards", `${Math.atan2(up, -right)}rad`);
  }
}

// A notebook's frame, or a browser's settings, may forbid storage.
function withMemory(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

function glide(redraw) {
  const were = new Map(cards().map((card) => [card.dataset.card, box(card)]));
  redraw();
  for (const [card, is] of cards().map((card) => [card, box(card)])) {
    const was = were.get(card.dataset.card);
    if (!was || (was.x === is.x && was.y === is.y)) continue;
    const translate = [`${was.x - is.x}px ${was.y - is.y}px`, "0 0"];
    const far = Math.hypot(was.x - is.x, was.y - is.y) > is.width;
    card.animate(far ? { translate, zIndex: [2, 2] } : { translate }, GLIDE);
  }
}

function show(wanted) {
  const step = Math.max(0, Math.min(last, wanted));
  const [frame, item] = [frames[step], list.children[step]];
  hideLaterCards(step);
  list.children[now].removeAttribute("aria-current");
  item.setAttribute("aria-current", "step");
  byId("number").textContent = item.children[0].textContent;
  slider.setAttribute("aria-valuetext", item.children[0].textContent);
  byId("words").innerHTML = item.children[1].innerHTML;
  byId("remarks").innerHTML = frame.remarks;
  if (Math.abs(step - now) === 1 && !stillness.matches) glide(() => draw(frame));
  else draw(frame);
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
  slider.value = now = step;
  withMemory((memory) => memory.setItem(memoryKey, step));
  if (curve) {
    byId("chance").textContent = frame.chance;
    byId("cursor").style.left = `${(100 * step) / last}%`;
  }
  if (tableEnd() > room()) scrollToTable();
}

function play(on) {
  clearInterval(player);
  player = null;
  byId("play").setAttribute("aria-pressed", on);
  if (!on) return;
  show(now === last ? 0 : now + 1);
  player = setInterval(() => (now === last ? play(false) : show(now + 1)), PLAY_MS);
}

function go(step) {
  play(false);
  show(step);
}

// On a phone the lists lie below the board.
function visit(step) {
  go(step);
  if (box(board).top < 0) scrollToTable();
}

const across = (event, element) => (event.clientX - box(element).left) / box(element).width;

const actions = {
  first: () => go(0),
  back: () => go(now - 1),
  play: () => play(player === null),
  next: () => go(now + 1),
  last: () => go(last),
};
const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

if (last > 0) {
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  document.onkeydown = (event) => {
    const pressesAButton = event.key === " " && event.target.matches("button");
    if (!keys[event.key] || pressesAButton || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[keys[event.key]]();
  };
  // Space presses a button that was reached with Tab. One that was clicked gives up the focus.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur(), true);
  slider.oninput = () => go(slider.valueAsNumber);
  board.onclick = (event) => go(now + (across(event, board) < 1 / 3 ? -1 : 1));
  [...list.children].forEach((item, step) => (item.onclick = () => visit(step)));
  if (curve) curve.onclick = (event) => go(Math.round(across(event, curve) * last));
  for (const mark of all("[data-go]")) {
    mark.onclick = (event) => {
      event.stopPropagation();
      visit(Number(mark.dataset.go));
    };
  }
  window.onresize = fit;
  if (curve) new ResizeObserver(spreadMarks).observe(curve);
  show(Number(withMemory((memory) => memory.getItem(memoryKey))));
  // A page that opens at its start shows its verdict first.
  if (now === 0) scrollTo(0, 0);
}
