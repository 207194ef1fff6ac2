"use strict";

// Text from the data reaches the page only as text nodes, never as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, onClick, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

function onHover(node, enter, leave) {
  node.addEventListener("mouseenter", enter);
  node.addEventListener("mouseleave", leave);
  return node;
}

const percent = (probability) => `${(100 * probability).toFixed(1)}%`;
const overlap = (one, other) => Math.min(one[1], other[1]) - Math.max(one[0], other[0]);

function formulaRow([weight, formula, source], className) {
  const sign = element("td", weight.startsWith("-") ? "against" : "for", weight);
  const row = element("tr", className, sign, element("td", "", formula));
  if (source) row.title = source;
  return row;
}

class Viewer {
  constructor(article) {
    const { marks, chains } = JSON.parse(article.querySelector("script").textContent);
    this.marks = marks;
    this.chains = chains;
    this.text = article.querySelector(".text");
    this.panel = article.querySelector(".panel");
    this.comparing = article.classList.contains("comparing");
    this.selected = null;
    this.classed = new Map();

    for (const mark of marks) mark.pieces = [];
    for (const piece of this.text.querySelectorAll("[data-mark]")) marks[piece.dataset.mark].pieces.push(piece);

    const markAt = (event) => marks[event.target.closest("[data-mark]")?.dataset.mark];
    const mentionAt = (event) => marks[event.target.closest(".mention")?.dataset.mark];
    this.text.addEventListener("mouseover", (event) => this.light(mentionAt(event)));
    this.text.addEventListener("focusin", (event) => this.light(mentionAt(event)));
    this.text.addEventListener("mouseleave", () => this.light());
    this.text.addEventListener("click", (event) => this.select(this.choose(markAt(event), mentionAt(event))));
    this.text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.select(markAt(event));
    });
    article.addEventListener("keydown", (event) => event.key === "Escape" && this.select());
    for (const control of article.querySelectorAll("[data-verdict]")) {
      control.addEventListener("click", () => this.nextError(control.dataset.verdict));
    }
    this.select();
  }

  // A name is often a mention and an entity at once. The panel of the mention covers both.
  choose(mark, mention) {
    return mention && this.entityOf(mention) === mark ? mention : mark;
  }

  entityOf(mention) {
    return this.marks.find((mark) => "label" in mark && mark.side === mention.side && `${mark.place}` === `${mention.place}`);
  }

  // Moves a class to these marks, from whichever had it.
  assign(className, marks) {
    for (const piece of this.classed.get(className) ?? []) piece.classList.remove(className);
    const pieces = marks.flatMap((mark) => mark?.pieces ?? []);
    for (const piece of pieces) piece.classList.add(className);
    this.classed.set(className, pieces);
  }

  // Lights the chain of a mention, and that of its twin on the other side.
  light(mention = this.selected) {
    const chains = [mention, this.marks[mention?.twin]].map((mark) => this.chains[mark?.chain]).filter(Boolean);
    this.assign("lit", chains.flatMap((chain) => chain.mentions.map((number) => this.marks[number])));
    this.text.classList.toggle("lighting", chains.length > 0);
  }

  select(mark = null) {
    this.selected = mark;
    this.assign("selected", [mark]);
    this.assign("pointed", []);
    this.light();
    this.panel.replaceChildren(mark ? this.details(mark) : this.overview());
    this.panel.scrollTop = 0;
  }

  goTo(mark) {
    this.select(mark);
    mark.pieces[0]?.scrollIntoView({ block: "nearest" });
    mark.pieces[0]?.focus({ preventScroll: true, focusVisible: false });
  }

  nextError(verdict) {
    const errors = this.marks.filter((mark) => mark.verdict === verdict && (mark.side === "predicted" || verdict === "missed"));
    this.goTo(errors[(errors.indexOf(this.selected) + 1) % errors.length]);
  }

  overview() {
    const view = element("div", "");
    for (const side of this.comparing ? ["gold", "predicted"] : ["predicted"]) {
      const chains = this.chains.filter((chain) => chain.side === side);
      view.append(element("h4", "", this.comparing ? `${side} chains` : "Chains"));
      if (!chains.length) view.append(element("p", "note", "None."));
      for (const chain of chains) view.append(this.chainButton(chain));
    }
    if (this.marks.length) view.append(element("p", "note hint", "Point at a mention to light its chain. Click a mention or an entity for details."));
    return view;
  }

  chainButton(chain) {
    const first = this.marks[chain.mentions[0]];
    const parts = [element("span", "badge", chain.number), element("span", "", chain.name), element("span", "note", chain.mentions.length)];
    const node = button(`chain colour-${chain.colour}`, () => this.goTo(first), ...parts);
    return onHover(node, () => this.light(first), () => this.light());
  }

  details(mark) {
    const chain = this.chains[mark.chain];
    const view = element("div", chain ? `colour-${chain.colour}` : "");
    view.append(button("back", () => this.select(), "All chains"), element("h3", "", mark.text));
    if (chain) view.append(...this.mentionDetails(mark, chain));
    const entity = chain ? this.entityOf(mark) : mark;
    if (entity && chain) view.append(element("h4", "", "Named entity"));
    if (entity) view.append(...this.entityDetails(entity));
    return view;
  }

  mentionDetails(mark, chain) {
    const members = element("div", "members");
    for (const member of chain.mentions.map((number) => this.marks[number])) {
      members.append(this.pointing(button(member === mark ? "current" : "", () => this.goTo(member), member.text), member));
    }
    const parts = this.summary(mark, `${mark.side === "gold" ? "Gold chain" : "Chain"} ${chain.number}, “${chain.name}”`);
    if (mark.rules?.length) {
      parts.push(element("h4", "", "Clustering rules"), element("table", "rules", ...mark.rules.map((rule) => formulaRow(rule))));
    }
    return [...parts, ...this.decisions(mark, "Antecedent of"), element("h4", "", "Mentions of this chain"), members];
  }

  entityDetails(mark) {
    const parts = [...this.summary(mark, mark.label), ...this.decisions(mark, "Label of")];
    if ("unexplainedToken" in mark) {
      parts.push(element("p", "note", `The page has formulas for the least certain entities. For this one, use spacy-mln explain --token ${mark.unexplainedToken}.`));
    }
    return parts;
  }

  summary(mark, description) {
    const certainty = "probability" in mark ? ` · probability ${percent(mark.probability)}` : "";
    const parts = [element("p", "note", description + certainty)];
    if (mark.verdict) parts.push(element("p", `verdict ${mark.verdict}`, this.verdict(mark)));
    return parts;
  }

  verdict(mark) {
    const twin = this.marks[mark.twin];
    const other = mark.side === "gold" ? "The prediction" : "Gold";
    if (mark.verdict === "right") return "Gold and prediction agree.";
    if (mark.verdict === "wrong-label") return `Wrong label. ${other} has ${twin.label}.`;
    if (mark.verdict === "wrong-chain") {
      const chain = this.chains[twin.chain];
      return `Wrong chain. ${other} has it in chain ${chain.number}, “${chain.name}”.`;
    }
    const isNear = (each) => each.side !== mark.side && !("twin" in each) && "label" in each === "label" in mark && overlap(each.place, mark.place) > 0;
    const [near] = this.marks.filter(isNear).sort((one, next) => overlap(next.place, mark.place) - overlap(one.place, mark.place));
    const finding = near ? `has other bounds: “${near.text}”` : `has no such ${"label" in mark ? "entity" : "mention"}`;
    return `${mark.verdict === "missed" ? "Missed" : "Spurious"}. ${other} ${finding}.`;
  }

  decisions(mark, heading) {
    return (mark.decisions ?? []).flatMap(({ text, name, options }) => [
      element("h4", "", `${heading} `, element("span", "", `“${text}” (${name})`)),
      ...options.map((option, rank) => this.option(option, rank === 0)),
    ]);
  }

  option({ value, name, place, probability, score, formulas, rest: [restWeight, restCount] }, open) {
    const filled = element("span", "");
    filled.style.width = percent(probability);
    const summary = element("summary", "", element("span", "", `${value} `, element("span", "note", name)), element("span", "bar", filled), element("span", "percent", percent(probability)));
    const rows = formulas.map((formula) => formulaRow(formula, "formula"));
    if (restCount) rows.push(formulaRow([restWeight, `${restCount} weaker formula${restCount === 1 ? "" : "s"}`], "rest note"));
    rows.push(formulaRow([score, score === "-∞" ? "score: a hard formula rules this out" : "score"], "total note"));
    const antecedent = this.marks.find((mark) => "chain" in mark && mark.side === "predicted" && `${mark.place}` === `${place}`);
    const node = element("details", "", this.pointing(summary, antecedent), element("table", "", ...rows));
    node.open = open;
    return node;
  }

  pointing(node, mark) {
    return onHover(node, () => this.assign("pointed", [mark]), () => this.assign("pointed", []));
  }
}

// A page may hold thousands of documents, so each starts when it comes near the screen.
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting || target.viewer) continue;
    observer.unobserve(target);
    target.viewer = new Viewer(target);
  }
}, { rootMargin: "1000px" });
for (const article of document.querySelectorAll(".document")) observer.observe(article);
