// Shows the `data-tip` of what is pointed at, tapped, or reached by keyboard.

const tip = document.getElementById("tip");
// How far from a marker, in pixels, the pointer still means it. A finger is less exact.
const REACH = {mouse: 14, touch: 30};
let current = null;

function show(mark) {
  current?.classList.remove("current");
  current = mark;
  tip.textContent = mark?.dataset.tip ?? "";
  if (!mark) return;
  mark.classList.add("current");
  const box = mark.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const left = Math.max(4, Math.min(box.left + (box.width - tip.offsetWidth) / 2, room));
  const above = box.top - tip.offsetHeight - 8;
  tip.style.left = `${scrollX + left}px`;
  tip.style.top = `${scrollY + (above > bar.offsetHeight ? above : box.bottom + 8)}px`;
}

const marksOf = panel => all("[data-pool]:not(.hidden) [data-tip]", panel);

function markAt({target, clientX: x, clientY: y, pointerType}) {
  const panel = target.closest(".panels svg");
  if (!panel) return target.closest("[data-tip]");
  let nearest = target.closest("[data-tip]:not(use)"), least = REACH[pointerType] ?? REACH.touch;
  if (nearest) return nearest;
  for (const mark of marksOf(panel)) {
    const box = mark.getBoundingClientRect();
    const distance = Math.hypot(box.left + box.width / 2 - x, box.top + box.height / 2 - y);
    if (distance < least) [nearest, least] = [mark, distance];
  }
  return nearest;
}

document.addEventListener("pointermove", event => {
  if (event.pointerType === "mouse") show(markAt(event));
});
document.addEventListener("click", event => show(markAt(event)));

document.addEventListener("focusin", ({target}) => {
  if (!target.matches(":focus-visible")) return;
  show(target.matches(".panels svg") ? marksOf(target)[0] : target.closest("[data-tip]"));
});

// Left and right go from marker to marker, and up and down from pool to pool.
document.addEventListener("keydown", event => {
  if (event.key === "Escape") show(null);
  const step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches(".panels svg")) return;
  const poolOf = mark => mark?.parentNode.dataset.pool;
  const marks = marksOf(event.target).sort((a, b) => poolOf(a) - poolOf(b) ||
    a.getBoundingClientRect().left - b.getBoundingClientRect().left);
  if (!marks.length) return;
  event.preventDefault();
  const next = (list, item) => list.at((list.indexOf(item) + step) % list.length);
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") return show(next(marks, current));
  const pool = next([...new Set(marks.map(poolOf))], poolOf(current));
  const ofPool = wanted => marks.filter(mark => poolOf(mark) === wanted);
  show(ofPool(pool)[ofPool(poolOf(current)).indexOf(current)] ?? ofPool(pool)[0]);
});
