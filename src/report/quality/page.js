
// Filters the findings. The page is whole without it.
const filter = document.getElementById("filter");
if (filter) {
  const MAX_OPENED = 300;
  const rules = [...document.querySelectorAll(".rule")].map((box) => {
    const heading = box.querySelector("summary");
    const items = [...box.querySelectorAll("li")];
    const about = heading.firstChild.textContent + " " + heading.lastChild.textContent;
    const texts = items.map((item) => `${about} ${item.textContent}`.toLowerCase());
    const count = heading.querySelector("b");
    return { box, items, texts, count, total: count.textContent, wasOpen: box.open };
  });
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let all = 0;
    for (const { box, items, texts, count, total } of rules) {
      items.forEach((item, at) => (item.hidden = !words.every((word) => texts[at].includes(word))));
      const shown = items.filter((item) => !item.hidden).length;
      all += shown;
      box.hidden = shown === 0;
      count.textContent = words.length ? `${shown.toLocaleString("en")} of ${total}` : total;
    }
    rules.forEach(({ box, wasOpen }) => (box.open = words.length ? all <= MAX_OPENED : wasOpen));
    document.getElementById("matches").value = words.length ? `${all.toLocaleString("en")} shown` : "";
  });
}
