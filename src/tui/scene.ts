import type { Row } from '../model/rows';
import type { Zone } from '../model/time';
import type { EventStore } from '../store/event-store';
import type { Glyphs } from '../text/glyphs';
import type { Load } from '../workspace/load';
import type { Workspace } from '../workspace/workspace';
import type { KeySection } from './keys/binding';
import type { State } from './state/state';
import type { EventCache } from './work/event-cache';
import type { Results } from './work/results';

/** What the explorer was started on, and with which options, so that it can show the command that repeats an export. */
export interface Launch {
  readonly load: Load;
  readonly baseline?: Load;
  readonly inputs: readonly string[];
  readonly query: string;
  readonly year?: number;
  readonly zone?: Zone;
}

/** All that a view draws from and a key decides from. Neither changes any of it. */
export interface Scene {
  readonly state: State;
  readonly launch: Launch;
  readonly load: Load;
  readonly workspace: Workspace;
  readonly store: EventStore;
  readonly results: Results;
  readonly events: EventCache;
  readonly keySections: readonly KeySection[];
  readonly glyphs: Glyphs;
  readonly color: boolean;
  readonly columns: number;
  readonly rows: number;
  /** The rows between the title and the lines at the bottom. */
  readonly bodyHeight: number;
  /** The event that keys such as Enter and `m` act on. */
  readonly selected: Row | undefined;
}
