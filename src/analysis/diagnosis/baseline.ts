// Which incidents a good log has too.

import { SEVERITY_RANK } from '../../model/severity';
import { maskMessage } from '../patterns/template';
import type { Incident } from './incidents';

/** These kinds have no subject but what they quote. */
const QUOTING = ['crash', 'start-failed', 'error-burst'];

/** What tells two incidents of one kind apart. The pods of a Deployment have new names in every run. */
function marksOf({ kind, title, subjects }: Incident): string[] {
  const quote = QUOTING.includes(kind) ? [maskMessage(title.replace(/^.*?: | \([^()]*\)$/g, ''))] : [];
  return [...quote, ...subjects.map((subject) => subject.replace(/-[a-z\d]{8,10}-[a-z\d]{5}(?![a-z\d])/, ''))];
}

/** Leaves out the incidents that a good log has too: of the same cause and subjects, and no less serious. */
export function notInBaseline(incidents: readonly Incident[], baseline: readonly Incident[]): Incident[] {
  return incidents.filter((incident) => {
    const known = baseline.find(({ id }) => id === incident.id);
    if (!known || SEVERITY_RANK[known.severity] < SEVERITY_RANK[incident.severity]) return true;
    return !marksOf(incident).every((mark) => marksOf(known).includes(mark));
  });
}
