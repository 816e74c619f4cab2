const collator = new Intl.Collator("en", { numeric: true });

for (const article of document.querySelectorAll("article")) {
  const all = (selector) => [...article.querySelectorAll(selector)];
  const [search, doubtfulOnly] = all(".filters input");
  if (!search) continue;

  article.querySelector(".filters").addEventListener("input", () => {
    const wanted = search.value.toLowerCase();
    for (const item of all(".item")) {
      const isSure = !item.classList.contains("doubtful");
      item.hidden = (doubtfulOnly.checked && isSure) || !item.textContent.toLowerCase().includes(wanted);
    }
  });

  all("th").forEach((head, column) => head.addEventListener("click", () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    all("th").forEach((other) => other.removeAttribute("aria-sort"));
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (row) => row.cells[column].dataset.key;
    const rows = all("tbody tr").sort((a, b) => sign * collator.compare(key(a), key(b)));
    article.querySelector("tbody").append(...rows);
  }));

  // A name in the table leads to its mentions, and a mention back to its row.
  article.addEventListener("click", (event) => {
    const clicked = event.target.closest(".find, mark");
    const number = clicked?.closest("[data-compound]").dataset.compound;
    if (!number) return;
    all(".chosen").forEach((element) => element.classList.remove("chosen"));
    const [row, ...marks] = all(`[data-compound="${number}"]`);
    [row, ...marks].forEach((element) => element.classList.add("chosen"));
    (clicked.matches("mark") ? row : marks[0])?.scrollIntoView({ block: "center" });
  });
}
