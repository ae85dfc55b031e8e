import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';
import type { PatternIndex } from '../patterns/patterns';
import { diagnose } from './diagnose';
import type { Finding } from './finding';

export function* findFindings(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Finding[]> {
  return [...(yield* diagnose(store, patterns, rows)).findings];
}
