import { attribute } from '../../analysis/traces/attribution';
import type { Micros } from '../../model/time';
import type { Trace } from '../../model/trace';
import { lookOf } from '../../reports/waterfall';
import { escapeControls, toOneLine } from '../../text/escape';
import { ASCII_GLYPHS } from '../../text/glyphs';
import { formatCount } from '../../text/numbers';
import type { DocumentFormat, Excerpt, Fact, Moment, Note, NoteIncident } from './document';
import { STYLE } from './html-style';

/** Text that is already HTML. Whatever else goes into an `h` template is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

function h(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  if (content === undefined || content === false) return '';
  return escapeControls(String(content)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export const html: DocumentFormat = {
  limits: {
    incidents: 30,
    traces: 10,
    eventLength: 8000,
    evidenceLength: 20_000,
    eventsLength: 200_000,
    tableRows: 2000,
  },

  note: (note) =>
    page(note.title, note.facts, [
      note.chart && drawChart(note, note.chart),
      section('Incidents', [note.verdict && h`<p>${note.verdict}</p>`, ...note.incidents.map(drawIncident)]),
      section('Timeline', [note.moments.length > 0 && h`<ol class="moments">${note.moments.map(drawMoment)}</ol>`]),
      section(
        'Slowest traces',
        note.traces.map(({ heading, verdict, trace }, index) =>
          fold(heading, h`<p>${verdict}</p>${drawWaterfall(trace)}`, index === 0),
        ),
      ),
      section('Events', [note.events && fold(note.events.caption, drawExcerpt(note.events))]),
      section('What was read, and what is left out', [drawLimits(note.limits)]),
    ]),

  table({ title, facts, columns, rows, limits }) {
    const align = (index: number): string => (columns[index]!.alignRight ? 'number' : 'text');
    const head = columns.map((column, index) => h`<th class="${align(index)}">${column.title}</th>`);
    const body = rows.map(
      (cells) => h`<tr>${cells.map((cell, index) => h`<td class="${align(index)}">${cell}</td>`)}</tr>\n`,
    );
    return page(title, facts, [
      h`<div class="table"><table><tr>${head}</tr>\n${body}</table></div>`,
      drawLimits(limits),
    ]);
  },
};

function page(title: string, facts: readonly Fact[], body: Content): string {
  const list = facts.map(
    ({ label, text, isCode }) => h`<dt>${label}</dt><dd>${isCode ? h`<code>${text}</code>` : text}</dd>\n`,
  );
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
<dl>${list}</dl>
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

function drawIncident(
  { severity, component, when, title, paragraphs, query, evidence }: NoteIncident,
  index: number,
): Markup {
  return h`<article id="incident-${index + 1}" class="${severity}">
<p class="about"><b>${severity}</b> ${[component, when].filter(Boolean).join(' · ')}</p>
<h3>${index + 1}. ${title}</h3>
${paragraphs.map(([label, text]) => h`<p>${label && h`<b>${label}</b>`}${text}</p>\n`)}
${fold(`Evidence: ${evidence.caption}`, h`<p><code>${query}</code></p>${drawExcerpt(evidence)}`)}</article>\n`;
}

function drawMoment({ when, text, event }: Moment): Markup {
  const quoted = event !== undefined && h`<div class="log"><pre>${event}</pre></div>`;
  return h`<li class="${quoted ? 'mark' : 'start'}"><time>${when}</time><div>${text && h`<p>${text}</p>`}${quoted}</div></li>\n`;
}

function drawExcerpt({ events }: Excerpt): Markup {
  return h`<div class="log">${events.map(({ severity, text }) => h`<pre class="${severity}">${text}</pre>\n`)}</div>`;
}

function drawLimits(limits: readonly string[]): Content {
  return limits.length > 0 && h`<ul class="limits">${limits.map((sentence) => h`<li>${sentence}</li>\n`)}</ul>`;
}

// The drawings have no viewBox: across they are in percent, so they fill any width while their text keeps its size.

const LABEL_HEIGHT = 18;
const LANE_HEIGHT = 24;
const BAR_HEIGHT = 8;
const GAP = 8;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const INCIDENTS_CHARTED = 8;

function percent(fraction: number): string {
  return `${(100 * (fraction || 0)).toFixed(2)}%`;
}

/** Even the shortest stretch stays visible. */
function drawBar(from: number, to: number, y: number): Markup {
  const width = Math.max(0.004, to - from || 0);
  return h`<rect x="${percent(Math.min(from, 1 - width))}" y="${y}" width="${percent(width)}" height="${BAR_HEIGHT}" rx="2"/>`;
}

function drawTrack(y: number): Markup {
  return h`<rect class="track" y="${y}" width="100%" height="${BAR_HEIGHT}" rx="2"/>`;
}

/** The incidents' episodes above counts of the whole log, each lane on its own scale, with a line at each mark. */
function drawChart({ incidents, moments }: Note, { timeline, clock }: NonNullable<Note['chart']>): Markup {
  const { start, end } = timeline.span;
  const at = (time: Micros): number => Math.min(1, Math.max(0, (time - start) / (end - start)));
  let y = 0;
  const label = (text: string): Markup => h`<text y="${(y += LABEL_HEIGHT) - 5}">${text}</text>`;
  const episodes = incidents.slice(0, INCIDENTS_CHARTED).map(({ severity, title, episodes: spans }, index) => {
    const row = [
      label(`${index + 1}. ${title}`),
      drawTrack(y),
      spans.map((span) => drawBar(at(span.start), at(span.end), y)),
    ];
    y += BAR_HEIGHT + GAP;
    return h`<a href="#incident-${index + 1}" class="${severity}">${row}</a>\n`;
  });
  const lanes = [
    ['error', 'Errors', timeline.errors],
    ['warning', 'Warnings', timeline.warnings],
    ['slow', 'Slow requests in flight', timeline.slow],
    ['info', 'All events', timeline.events],
  ] as const;
  const counts = lanes.map(([kind, name, values]) => {
    const peak = Math.max(...values);
    if (peak === 0) return undefined;
    const title = label(`${name}, peak ${formatCount(peak)}`);
    const base = (y += LANE_HEIGHT + GAP) - GAP;
    const bars = Array.from(values, (value, index) => {
      const height = Math.max(2, Math.round((LANE_HEIGHT * value) / peak));
      return (
        value > 0 &&
        h`<rect x="${percent(index / values.length)}" y="${base - height}" width="${percent(0.85 / values.length)}" height="${height}"/>`
      );
    });
    return h`<g class="${kind}">${title}<line x2="100%" y1="${base}" y2="${base}"/>${bars}</g>\n`;
  });
  const marks = moments.map(({ time, event, when, text }) => {
    const x = time !== undefined && event !== undefined && percent(at(time));
    return (
      x &&
      h`<g class="mark"><title>${when} ${text}</title><line x1="${x}" x2="${x}" y1="${LABEL_HEIGHT}" y2="${y}"/><circle cx="${x}" cy="${y}" r="3.5"/></g>`
    );
  });
  const ticks = TICKS.map((tick, index) => {
    const anchor = tick === 0 ? 'start' : tick === 1 ? 'end' : 'middle';
    return h`<text class="${index % 2 ? 'minor' : 'major'}" x="${percent(tick)}" y="${y + LABEL_HEIGHT}" text-anchor="${anchor}">${clock.at(start + tick * (end - start))}</text>`;
  });
  return h`<figure><svg width="100%" height="${y + LABEL_HEIGHT + 4}" role="img" aria-label="The log over time">${marks}${episodes}${counts}${ticks}</svg>${marks.some(Boolean) && h`<figcaption>Dotted lines are the marks of the timeline.</figcaption>`}</figure>\n`;
}

function drawWaterfall(trace: Trace): Markup {
  const { bars } = attribute(trace);
  const totalMs = bars[0]!.durationMs;
  const rowHeight = LABEL_HEIGHT + BAR_HEIGHT + GAP;
  const rows = bars.map((bar, index) => {
    const { indent, text, ms, fill } = lookOf(bar, ASCII_GLYPHS);
    const y = index * rowHeight + LABEL_HEIGHT;
    const name = toOneLine(text) + (bar.note ? ` (${bar.note})` : '');
    // A bar is solid only where its time is counted.
    return h`<g class="${fill === ASCII_GLYPHS.barSolid ? bar.category : 'whole'}"><title>${name}</title><text x="${indent.length * 7}" y="${y - 5}"><tspan class="ms">${ms}ms</tspan> ${name}</text>${drawTrack(y)}${drawBar(bar.startMs / totalMs, (bar.startMs + bar.durationMs) / totalMs, y)}</g>\n`;
  });
  return h`<svg class="waterfall" width="100%" height="${bars.length * rowHeight}" role="img" aria-label="The trace's steps over time">${rows}</svg>`;
}
