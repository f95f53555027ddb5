// A page as HTML. All text is escaped, and a link holds only its index.
import { createHash } from "node:crypto";

import type { Link, Page, Piece, Section } from "./protocol";

export const FOLLOW_LINK = "checkpoint.followLink";

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

function tooltip(link: Link): string {
  switch (link.kind) {
    case "web":
      return link.url;
    case "diff":
      return `Compare with ${link.commit.slice(0, 7)}`;
    case "step":
      return link.ending === "done" ? "Mark this step as done" : "Drop this step";
    case "session":
      return "Show what this session was doing";
    case "task":
      return "Switch to this task";
    case "file":
      return link.path;
  }
}

class Renderer {
  constructor(private readonly page: Page) {}

  private piece({ text, style, link }: Piece): string {
    if (style === "break") {
      return `<br>${escaped(text)}`;
    }
    const tag = style === "code" || style === "strong" ? style : "span";
    const styled = `<${tag} class="${style}">${escaped(text)}</${tag}>`;
    const target = link === null ? undefined : this.page.links[link];
    if (!target) {
      return styled;
    }
    return `<a href="command:${FOLLOW_LINK}?${encodeURIComponent(JSON.stringify([link]))}" title="${escaped(tooltip(target))}">${styled}</a>`;
  }

  line(pieces: Piece[]): string {
    return pieces.map((piece) => this.piece(piece)).join("");
  }

  section({ title, kind, lines, start }: Section): string {
    const each = (tag: string): string => lines.map((line) => `<${tag}>${this.line(line)}</${tag}>`).join("");
    const row = (line: Piece[]): string => `<dt>${this.line(line.slice(0, 1))}</dt><dd>${this.line(line.slice(1))}</dd>`;
    const bodies = {
      paragraphs: () => each("p"),
      alerts: () => each("p"),
      footnotes: () => each("p"),
      bullets: () => `<ul>${each("li")}</ul>`,
      steps: () => `<ol start="${escaped(String(start))}">${each("li")}</ol>`,
      rows: () => `<dl>${lines.map(row).join("")}</dl>`,
      verbatim: () => `<pre>${lines.map((line) => this.line(line)).join("\n")}</pre>`,
    };
    return `<section class="${kind}">${title && `<h2>${escaped(title)}</h2>`}${bodies[kind]()}</section>`;
  }
}

/** Its policy allows this one style sheet, and nothing else at all. */
export function html(page: Page, styleSheet: string): string {
  const renderer = new Renderer(page);
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${createHash("sha256").update(styleSheet).digest("base64")}'">
<style>${styleSheet}</style>
</head>
<body><main>
<h1>${renderer.line(page.title)}</h1>
<p class="facts">${page.facts.map((fact) => `<span class="fact">${renderer.line(fact)}</span>`).join(" ")}</p>
${page.sections.map((section) => renderer.section(section)).join("\n")}
</main></body>
</html>`;
}
