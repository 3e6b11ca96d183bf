"use strict";
const byId = (id) => document.getElementById(id);

// Keeps a page's choices in its URL's query. `show` sets the page from a query. Returns a way to go to another.
function keepInAddress(show) {
  let shown;
  const restore = () => {
    if (shown === location.search) return; // only the fragment has changed
    byId("gone").replaceChildren();
    show(new URLSearchParams((shown = location.search)));
    byId("gone").hidden = !byId("gone").hasChildNodes();
  };
  addEventListener("popstate", restore);
  restore();
  return (query) => {
    history.pushState(null, "", `?${query}`);
    restore();
  };
}

// Selects what the query names. If the page has no such option, it says so and takes the fallback.
function choose(select, query, what, fallback) {
  const wanted = query.get(select.name);
  const known = [...select.options].some((option) => option.value === wanted);
  select.value = known ? wanted : fallback;
  if (!known && wanted !== null) {
    const name = wanted.length > 80 ? `${wanted.slice(0, 80)}…` : wanted;
    byId("gone").append(`This report has no ${what} “${name}”, so it shows ${select.selectedOptions[0].text}. `);
  }
  return known || wanted === null;
}
