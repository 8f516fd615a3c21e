// Shows one of the page's frames. Each lists the parts of the board that differ from the last.
"use strict";
const PLAY_MS = 700;
const GLIDE = { duration: 220, easing: "ease-out" };

const byId = (id) => document.getElementById(id);
const [board, slider, list, curve] = ["board", "slider", "moves", "curve"].map(byId);
const frames = JSON.parse(byId("frames").textContent);
frames.forEach((frame, step) => (frame.parts = { ...frames[step - 1]?.parts, ...frame.parts }));
const last = frames.length - 1;
const deck = Object.fromEntries(
  [...byId("deck").content.children].map((card) => [card.dataset.letter, card.children]),
);
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const cards = () => [...board.querySelectorAll("[data-card]")];
let now = 0;
let player = null;

function draw(frame) {
  for (const part of board.querySelectorAll("[data-part]")) {
    const held = frame.parts[part.dataset.part];
    if (held === part.dataset.held) continue;
    part.dataset.held = held;
    const form = part.matches(".chips") ? 1 : 0;
    if (part.matches("b")) part.textContent = held;
    else part.replaceChildren(...[...held].map((letter) => deck[letter][form].cloneNode(true)));
  }
  for (const card of cards()) {
    card.classList.toggle("moved", card.dataset.card === frame.moved);
    card.classList.toggle("better", card.dataset.card === frame.better);
  }
}

function glide(redraw) {
  const were = new Map(cards().map((card) => [card.dataset.card, card.getBoundingClientRect()]));
  redraw();
  for (const [card, is] of cards().map((card) => [card, card.getBoundingClientRect()])) {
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
  if (Math.abs(step - now) === 1 && !stillness.matches) glide(() => draw(frame));
  else draw(frame);
  list.children[now].removeAttribute("aria-current");
  item.setAttribute("aria-current", "step");
  byId("number").textContent = item.children[0].textContent;
  byId("words").innerHTML = item.children[1].innerHTML;
  byId("remarks").innerHTML = frame.remarks ?? "";
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
  slider.value = now = step;
  slider.setAttribute("aria-valuetext", item.children[0].textContent);
  if (curve) {
    byId("chance").textContent = frame.chance;
    byId("cursor").style.left = `${(100 * step) / last}%`;
  }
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
  if (board.getBoundingClientRect().top < 0) (curve?.parentNode ?? board).scrollIntoView();
}

function across(event, element) {
  const box = element.getBoundingClientRect();
  return (event.clientX - box.left) / box.width;
}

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
  slider.oninput = () => go(slider.valueAsNumber);
  board.onclick = (event) => go(now + (across(event, board) < 1 / 3 ? -1 : 1));
  [...list.children].forEach((item, step) => (item.onclick = () => visit(step)));
  if (curve) curve.onclick = (event) => go(Math.round(across(event, curve) * last));
  for (const mark of document.querySelectorAll("[data-go]")) {
    mark.onclick = (event) => {
      event.stopPropagation();
      visit(Number(mark.dataset.go));
    };
  }
  show(0);
}
