// Filters the list of decisions. All else on the page works without this.
"use strict";

// For a few frames, since its neighbours get their true heights only once they are near the screen.
function land(decision, frames) {
  requestAnimationFrame(() => {
    decision.scrollIntoView();
    decision.firstElementChild.focus({ preventScroll: true });
    if (frames > 1) land(decision, frames - 1);
  });
}

function startFilter(form) {
  const fields = form.elements;
  const list = document.getElementById("decision-list");
  const decisions = Array.from(list.children, (element) => ({
    element,
    // A choice is about its winner, so the groups that lost are not searched.
    text: Array.from(element.querySelectorAll("summary, p"), (part) => part.textContent)
      .join(" ")
      .toLowerCase(),
  }));

  function apply() {
    const words = fields.text.value.toLowerCase().split(/\s+/);
    const chosen = ["kind", "group", "outcome"].filter((name) => fields[name].value);
    let shown = 0;
    for (const { element, text } of decisions) {
      const matches =
        chosen.every((name) => element.dataset[name] === fields[name].value) &&
        words.every((word) => text.includes(word));
      element.hidden = !matches;
      if (matches) shown++;
    }
    list.hidden = !shown;
    fields.count.value = `Showing ${shown} of ${decisions.length}`;
  }

  // A mark leads to its decision, whatever the filter says.
  function reveal(hash) {
    const decision = document.getElementById(hash.slice(1))?.closest("#decision-list > details");
    if (!decision) return;
    if (decision.hidden) {
      form.reset();
      apply();
    }
    decision.open = true;
    land(decision, 4);
  }

  form.addEventListener("input", apply);
  form.addEventListener("change", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", (event) => {
    const mark = event.target.closest(".marks a[href]");
    if (mark) reveal(mark.getAttribute("href"));
  });
  window.addEventListener("hashchange", () => reveal(location.hash));
  form.hidden = false;
  apply();
  reveal(location.hash);
}

const filter = document.getElementById("filter");
if (filter) startFilter(filter);
