import type { Incident } from '../../analysis/diagnosis/incidents';
import type { Timeline } from '../../analysis/timeline';
import type { LogEvent } from '../../model/event';
import type { Micros } from '../../model/time';
import type { Trace } from '../../model/trace';
import type { LogClock } from '../../reports/report';

/** What a note says, in any format. All its text is redacted if that was asked for, and none is escaped. */
export interface Note {
  readonly title: string;
  readonly facts: readonly Fact[];
  /** Said in place of incidents, or before those that need nobody. */
  readonly verdict?: string;
  readonly incidents: readonly NoteIncident[];
  readonly moments: readonly Moment[];
  readonly chart?: { readonly timeline: Timeline; readonly clock: LogClock };
  readonly traces: readonly { readonly heading: string; readonly verdict: string; readonly trace: Trace }[];
  readonly events?: Excerpt;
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
export interface TableNote extends Pick<Note, 'title' | 'facts' | 'limits'> {
  readonly columns: readonly { readonly title: string; readonly alignRight?: boolean }[];
  readonly rows: readonly (readonly string[])[];
}

export interface Excerpt {
  readonly events: readonly Pick<LogEvent, 'row' | 'severity' | 'text'>[];
  /** `3 of 19 events`. */
  readonly caption: string;
}

export interface NoteIncident extends Pick<Incident, 'severity' | 'component' | 'title' | 'episodes' | 'query'> {
  readonly when: string;
  readonly paragraphs: readonly (readonly [label: string, text: string])[];
  readonly evidence: Excerpt;
}

/** A line of the timeline: the start of an incident, or a marked event. */
export interface Moment {
  readonly time?: Micros;
  readonly when: string;
  readonly text: string;
  /** The marked event's text. */
  readonly event?: string;
}
