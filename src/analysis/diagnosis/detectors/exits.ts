// Programs that died.

import type { Row } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { MINUTE, SECOND, type Micros } from '../../../model/time';
import { serverOf } from '../../patterns/components';
import { effectsOfAbsence } from '../catalogue/mechanisms';
import type { Context } from '../context';
import { concatRows, stretchesOf, type Episode, type Standing, type Stretch, type Topic } from '../episode';
import { evidenceOfLines } from '../evidence';
import { type Server } from '../lifecycle';
import type { LineGroup } from '../lines';
import { programAt, quoteRow, times } from '../wording';

/** The kubelet waits up to five minutes before it starts a container again. */
export const EXIT_BREAK = 6 * MINUTE;

/** Last words that name no cause, which must then lie in what came before. */
const VAGUE = /deadline exceeded|timed out|time allotted|context canceled|signal: killed|exited(: <nil>)?$|stopped/i;
const LONGEST_TITLE_QUOTE = 140;

/** When the program that logged a row was next started, or else the end of the log. */
export function downUntil({ store, lifecycle, end }: Context, row: Row): Micros {
  const next = lifecycle.next(lifecycle.serverAt(row)?.starts ?? new Uint32Array(0), store.time(row));
  return next === undefined ? end : store.time(next);
}

export function* findExits(context: Context): Task<Episode[]> {
  const { store, lines, lifecycle } = context;
  const episodes: Episode[] = [];
  for (const group of lines.groups) {
    if (!group.isExit || group.rule?.onExit) continue;
    const server = lifecycle.serverAt(group.rows[0]!);
    if (!server?.exits.includes(group.rows[0]!)) continue;
    const topic = exitTopic(context, group, server);
    for (const stretch of stretchesOf(store, lines.selected(group.rows), EXIT_BREAK)) {
      const activeUntil = downUntil(context, stretch.rows.at(-1)!);
      const severity = group.pattern.severity === 'fatal' ? 'fatal' : 'error';
      episodes.push({ ...stretch, topic, severity, activeUntil, standing: judgeExit(context, stretch, server, topic) });
    }
    yield;
  }
  return episodes;
}

function judgeExit(context: Context, stretch: Stretch, server: Server, { symptom }: Topic): Standing {
  const { lifecycle, store } = context;
  const { rows, start, end } = stretch;
  if (rows.length > 2) return 'alarm';
  if (server.isBystander) return server.exits.length > 2 ? 'alarm' : 'brief';
  const wasStopping = lifecycle.between(server.stops, start - 30 * SECOND, start - SECOND / 100).length > 0;
  if (symptom === 'exit' && wasStopping && lifecycle.excuses(stretch, rows[0]!, 0)) return 'routine';
  // A client that starts before the apiserver gives up, and is started again.
  const isBack = lifecycle.next(server.starts, store.time(rows.at(-1)!)) !== undefined;
  const isRace = symptom === 'exit:apiserver-unreachable' && lifecycle.excuses({ start, end }, rows[0]!, MINUTE);
  return isBack && isRace ? 'routine' : 'alarm';
}

/** The deaths of one program make one incident, on however many hosts. */
export function exitsOf({ component, name }: Server): string {
  return `exit ${component || (name.includes('/') ? name.split('/').at(-1) : '')}`;
}

function exitTopic(context: Context, { pattern, rule, format }: LineGroup, server: Server): Topic {
  const isCrash = pattern.severity === 'fatal';
  const signal = /^SIG[A-Z]+/.exec(pattern.template)?.[0];
  return {
    kind: isCrash ? 'crash' : 'start-failed',
    label: isCrash ? 'crash' : 'start failed',
    incident: exitsOf(server),
    symptom: rule ? `exit:${rule.symptom ?? rule.kind}` : VAGUE.test(pattern.template) ? 'exit' : 'crash',
    implies: ['restarted', 'panic'],
    causes: ['unit-failed', ...effectsOfAbsence(server.component)],
    describe(episodes) {
      const rows = concatRows(episodes);
      const program = programAt(context, rows[0]!) || 'The program';
      const words = quoteRow(context, rows[0]!).replace(/^(command failed|Error): /i, '');
      const short = quoteRow(context, rows[0]!, LONGEST_TITLE_QUOTE).replace(/^(command failed|Error): /i, '');
      const time = context.store.time(rows[0]!);
      const isAtStart = context.lifecycle.between(server.starts, time - MINUTE, time).length > 0;
      const how = isCrash
        ? `crashed${isAtStart ? ' at its start' : ''}`
        : isAtStart
          ? 'failed to start'
          : 'exited with an error';
      const what = `${how}${rows.length > 1 ? ` ${times(rows.length)}` : ''}`;
      return {
        title: `${program} ${what}${rows.length > 2 ? ', in a crash loop' : ''}: ${signal ? `${signal}, with a goroutine dump` : short}`,
        details: [
          words !== short && `In full: ${words}`,
          errorBefore(context, rows[0]!),
          format === 'crash' && 'A dump has no time of its own; this is the time of the line before it.',
        ],
        advice:
          signal === 'SIGQUIT'
            ? 'Someone sent this signal to get the dump: find out who.'
            : format === 'crash'
              ? 'Read the top frames of the stack, and look for the message among the known bugs of this version.'
              : 'Read its last words and the errors just before them.',
        component: server.component,
        count: rows.length,
        evidence: () => evidenceOfLines(context, rows),
      };
    },
  };
}

const MOST_ROWS_BACK = 200;

/** What no rule knows can still be the reason, if it comes just before the end. */
export function errorBefore(context: Context, end: Row): string | undefined {
  const { store, patterns } = context;
  const server = serverOf(store.traits(end).input);
  for (let row = end - 1; row >= Math.max(store.firstRow, end - MOST_ROWS_BACK); row--) {
    const { input, severity } = store.traits(row);
    if (serverOf(input) !== server || severity !== 'error' || patterns.isNoise(row)) continue;
    const isOther = patterns.patternIdAt(row) !== patterns.patternIdAt(end);
    if (isOther && !(store.time(end) - store.time(row) > MINUTE))
      return `Its last error before: ${quoteRow(context, row)}`;
  }
  return undefined;
}
