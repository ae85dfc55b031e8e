import {
  headingOf,
  type DocumentFormat,
  type Excerpt,
  type Fact,
  type Moment,
  type Note,
  type Quote,
} from './document';
import { drawChart, drawWaterfall } from './html-charts';
import { h, Markup, type Content } from './html-markup';
import { STYLE } from './html-style';

export const html: DocumentFormat = {
  limits: {
    incidents: 30,
    traces: 10,
    eventLength: 8000,
    evidenceLength: 100_000,
    eventsLength: 200_000,
    tableRows: 2000,
  },

  note: (note) =>
    page(note.title, [
      note.conclusion.map((paragraph) => h`<p class="conclusion">${withCode(paragraph)}</p>\n`),
      drawFacts(note.facts),
      section('Cause and effects', [
        note.verdict && h`<p>${note.verdict}</p>`,
        ...note.incidents.map((_, index) => drawIncident(note, index)),
      ]),
      section('Timeline', [
        note.chart && drawChart(note, note.chart),
        note.moments.length > 0 && h`<ol class="moments">${note.moments.map(drawMoment)}</ol>`,
      ]),
      section(
        'Evidence',
        note.incidents.map(({ evidence, query }, index) =>
          fold(
            evidence.caption,
            [drawQuotes(evidence.quotes), h`<p class="about">Query: <code>${query}</code></p>`],
            index === 0,
          ),
        ),
      ),
      section('Unexplained', [drawExcerpt(note.unexplained, true)]),
      section(
        'Slowest traces',
        note.traces.map(({ heading, verdict, trace }, index) =>
          fold(heading, h`<p>${verdict}</p>${drawWaterfall(trace)}`, index === 0),
        ),
      ),
      section(note.events.heading, [drawExcerpt(note.events, note.incidents.length === 0)]),
      section('What was read, and what is left out', [drawLimits(note.limits)]),
    ]),

  table({ title, facts, columns, rows, limits }) {
    const align = (index: number): string => (columns[index]!.alignRight ? 'number' : 'text');
    const head = columns.map((column, index) => h`<th class="${align(index)}">${column.title}</th>`);
    const body = rows.map(
      (cells) => h`<tr>${cells.map((cell, index) => h`<td class="${align(index)}">${cell}</td>`)}</tr>\n`,
    );
    return page(title, [
      drawFacts(facts),
      h`<div class="table"><table><tr>${head}</tr>\n${body}</table></div>`,
      drawLimits(limits),
    ]);
  },
};

/** What the user put in backticks is code. */
function withCode(text: string): Content {
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? h`<code>${piece}</code>` : piece));
}

function drawFacts(facts: readonly Fact[]): Markup {
  const list = facts.map(
    ({ label, text, isCode }) => h`<dt>${label}</dt><dd>${isCode ? h`<code>${text}</code>` : text}</dd>\n`,
  );
  return h`<dl>${list}</dl>\n`;
}

function page(title: string, body: Content): string {
  return h`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
${body}
</body>
</html>
`.source;
}

function section(title: string, parts: readonly Content[]): Content {
  return parts.some(Boolean) && h`<h2>${title}</h2>\n${parts}\n`;
}

function fold(summary: string, body: Content, isOpen = false): Markup {
  return h`<details${isOpen && ' open'}><summary>${summary}</summary>${body}</details>\n`;
}

function drawIncident(note: Note, index: number): Markup {
  const { severity, about, paragraphs } = note.incidents[index]!;
  const heading = headingOf(note, index).join('');
  return h`<article id="incident-${index + 1}" class="${severity}">
<p class="about"><b>${severity}</b> ${about.join(' · ')}</p>
${heading && h`<h3>${heading}</h3>`}
${paragraphs.map(([label, text]) => h`<p>${label && h`<b>${label}</b>`}${text}</p>\n`)}</article>\n`;
}

function drawMoment({ when, text, quote }: Moment): Markup {
  return h`<li class="${quote ? 'mark' : 'start'}"><time>${when}</time><div>${text && h`<p>${text}</p>`}${quote && drawQuotes([quote])}</div></li>\n`;
}

function drawExcerpt({ caption, quotes }: Excerpt, isOpen: boolean): Content {
  return quotes.length > 0 && fold(caption, drawQuotes(quotes), isOpen);
}

function drawQuotes(quotes: readonly Quote[]): Markup {
  const lines = quotes.map(
    ({ severity, place, text }) => h`<pre class="${severity}"><cite>${place}</cite>${text}</pre>\n`,
  );
  return h`<div class="log">${lines}</div>`;
}

function drawLimits(limits: readonly string[]): Content {
  return limits.length > 0 && h`<ul class="limits">${limits.map((sentence) => h`<li>${sentence}</li>\n`)}</ul>`;
}
