import type { Incident } from '../../analysis/diagnosis/incidents';
import type { Timeline } from '../../analysis/timeline';
import type { Severity } from '../../model/severity';
import type { Micros } from '../../model/time';
import type { Trace } from '../../model/trace';
import type { Paragraph } from '../../reports/incidents';
import type { LogClock } from '../../reports/report';

/** What a note says, in any format. All its text is redacted if that was asked for, and none is escaped. */
export interface Note {
  readonly title: string;
  /** The user's own, in paragraphs. */
  readonly conclusion: readonly string[];
  readonly facts: readonly Fact[];
  /** Said in place of incidents, or before those that need nobody. */
  readonly verdict?: string;
  readonly incidents: readonly NoteIncident[];
  readonly moments: readonly Moment[];
  readonly unexplained: Excerpt;
  readonly chart?: { readonly timeline: Timeline; readonly clock: LogClock };
  readonly traces: readonly { readonly heading: string; readonly verdict: string; readonly trace: Trace }[];
  readonly events: Excerpt & { readonly heading: string };
  /** What was read, what such logs cannot show, and what the note leaves out. */
  readonly limits: readonly string[];
}

export interface Fact {
  readonly label: string;
  readonly text: string;
  readonly isCode?: boolean;
}

/** How much a note holds. Lengths are in characters of log text. */
export interface NoteLimits {
  readonly incidents: number;
  readonly traces: number;
  readonly eventLength: number;
  /** The incidents share it. */
  readonly evidenceLength: number;
  readonly eventsLength: number;
  readonly tableRows: number;
}

export interface DocumentFormat {
  readonly limits: NoteLimits;
  note(note: Note): string;
  table(table: TableNote): string;
}

/** A report's table, with the text of its cells. */
interface TableNote extends Pick<Note, 'title' | 'facts' | 'limits'> {
  readonly columns: readonly { readonly title: string; readonly alignRight?: boolean }[];
  readonly rows: readonly (readonly string[])[];
}

export interface Quote {
  readonly severity: Severity;
  /** `etcd.log:12, 1 of 40 alike`. */
  readonly place: string;
  readonly text: string;
}

export interface Excerpt {
  readonly quotes: readonly Quote[];
  /** `3 distinct messages in 19 events`. */
  readonly caption: string;
}

export interface NoteIncident extends Pick<Incident, 'severity' | 'title' | 'episodes' | 'query'> {
  /** Where and when, in a few words each. */
  readonly about: readonly string[];
  readonly paragraphs: readonly Paragraph[];
  readonly evidence: Excerpt;
}

/** A line of the timeline: a step of an incident, or a marked event with its quote. */
export interface Moment {
  readonly time?: Micros;
  readonly when: string;
  readonly text: string;
  readonly quote?: Quote;
}

/** An incident has a number if there are several, and no heading if the note's title has said it. */
export function headingOf({ title, incidents }: Note, index: number): [number: string, heading: string] {
  const own = incidents[index]!.title;
  return incidents.length > 1 ? [`${index + 1}. `, own] : ['', own === title ? '' : own];
}
