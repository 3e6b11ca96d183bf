{% include "address.js" %}

const ROWS_AT_ONCE = 200;
const { suites, texts } = JSON.parse(byId("data").textContent);
const suite = () => suites[byId("suite").selectedIndex];
let waiting = [];

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function group(first, second) {
  const outcomes = [first, second].map((result) => (result ? texts[result[0]] : "unscored"));
  if (outcomes.some((each) => each === "unscored" || each === "invalid")) return "unpaired";
  const [one, other] = outcomes.map((each) => each === "right");
  return one ? (other ? "both" : "first") : other ? "second" : "neither";
}

function showResult(cell, result) {
  if (!result) return add(cell, "span", "not measured", "verdict unscored");
  const [outcome, reply, page, place] = result;
  const link = add(cell, "a", texts[outcome], `verdict ${texts[outcome]}`);
  link.href = `${page === 1 ? "index" : `attempts-${page}`}.html#attempt-${place}`;
  add(cell, "div", texts[reply]);
}

function showMore(count) {
  for (const [[about, question, expected], ...results] of waiting.splice(0, count)) {
    const row = add(byId("rows"), "tr");
    add(add(row, "td", question), "div", `${about}. Expected: ${expected}`, "note");
    results.forEach((result) => showResult(add(row, "td"), result));
  }
  byId("more").hidden = !waiting.length;
  byId("more").textContent = `Show more (${waiting.length.toLocaleString("en")} left)`;
}

function compare() {
  const [first, second] = ["first", "second"].map((id) => suite().cells[byId(id).selectedIndex][1]);
  const counts = { both: 0, first: 0, second: 0, neither: 0, unpaired: 0 };
  const wanted = byId("shown").selectedOptions[0].dataset.groups.split(" ");
  waiting = [];
  suite().trials.forEach((trial, at) => {
    const found = group(first[at], second[at]);
    counts[found] += 1;
    if (wanted.includes(found)) waiting.push([trial, first[at], second[at]]);
  });
  for (const [name, count] of Object.entries(counts)) byId(`count-${name}`).textContent = count.toLocaleString("en");
  for (const id of ["first", "second"]) byId(`${id}-name`).textContent = byId(id).selectedOptions[0].text;
  byId("none").hidden = waiting.length > 0;
  byId("rows").replaceChildren();
  showMore(history.state?.rows ?? ROWS_AT_ONCE);
}

function show(query) {
  // Another suite may have cells of the same names, but the link was not about those.
  const cells = choose(byId("suite"), query, "suite", suites[0].name) ? query : new URLSearchParams();
  ["first", "second"].forEach((id, at) => {
    const other = at ? byId("first").value : cells.get("second");
    const { opening } = suite();
    byId(id).replaceChildren(...suite().cells.map(([key, , name]) => new Option(name, key)));
    choose(byId(id), cells, "cell", opening[at] === other ? opening[1 - at] : opening[at]);
  });
  choose(byId("shown"), query, "filter", "differ");
  compare();
}

byId("suite").append(...suites.map(({ name }) => new Option(name, name)));
const go = keepInAddress(show);
byId("choices").addEventListener("change", ({ target, currentTarget }) => {
  const query = new URLSearchParams(new FormData(currentTarget));
  if (target.name === "suite") ["first", "second"].forEach((name) => query.delete(name));
  go(query);
});
byId("more").addEventListener("click", () => {
  showMore(ROWS_AT_ONCE);
  history.replaceState({ rows: byId("rows").rows.length }, ""); // for coming back from a prompt
});
