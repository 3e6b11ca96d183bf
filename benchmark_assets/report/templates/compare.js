"use strict";
const ROWS_AT_ONCE = 200;
const byId = (id) => document.getElementById(id);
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

function showMore() {
  for (const [[about, question, expected], ...results] of waiting.splice(0, ROWS_AT_ONCE)) {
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
  const wanted = byId("shown").value.split(" ");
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
  showMore();
}

function openSuite() {
  ["first", "second"].forEach((id, at) => {
    byId(id).replaceChildren(...suite().cells.map(([key]) => new Option(key.replaceAll("__", " · "), key)));
    byId(id).value = suite().opening[at];
  });
  compare();
}

const named = decodeURIComponent(location.hash.slice(1));
byId("suite").append(...suites.map(({ name }) => new Option(name, name, false, name === named)));
byId("suite").addEventListener("change", openSuite);
for (const id of ["first", "second", "shown"]) byId(id).addEventListener("change", compare);
byId("more").addEventListener("click", showMore);
openSuite();
