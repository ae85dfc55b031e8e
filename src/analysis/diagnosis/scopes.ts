// Whether two episodes are close enough in place for one to explain the other.

import { componentNamed, isAllInOne } from '../knowledge';
import type { Edge } from '../knowledge/schema';
import type { Context } from './context';
import type { Episode } from './episode';
import { extentOf } from './graph';
import { namesOfPod, podOf, type Place } from './places';

type Scope = Edge['scope'];

export class Scopes {
  /** The machines that are known to run the control plane. */
  private readonly controlPlane: ReadonlySet<string>;
  private readonly witnesses = new Map<Episode, Place[]>();

  constructor(private readonly context: Context) {
    const { places, marks } = context;
    this.controlPlane = new Set(
      [
        ...places.all.filter(({ component }) => componentNamed(component)?.role === 'control-plane'),
        ...marks.flatMap(({ landmark, place }) =>
          landmark.type === 'control-plane' && place.component === 'kubelet' ? place : [],
        ),
      ].map(({ machine }) => machine),
    );
  }

  /** The names of what a cause reaches. An effect is in its scope if it is `within` one of them. */
  reachOf(scope: Scope, cause: Episode): string[] {
    if (scope !== 'same-subject') return this.namesOf(scope, cause);
    const { subjects = [], aliases = [] } = cause;
    const writers = this.placesOf(cause).flatMap((place) => podOf(place) ?? []);
    // A pod is taken to serve the API, or the Service of its namespace, whose name begins with the same word.
    return [...subjects, ...aliases, ...writers].flatMap((subject) => {
      const [, namespace, word] = /^([^/]+)\/([a-z\d]+)/.exec(subject) ?? [];
      return word === undefined ? subject : [subject, `API ${word}`, `Service ${word} ${namespace}`];
    });
  }

  within(scope: Scope, effect: Episode): string[] {
    if (scope === 'seen-from-pod' && !this.isFromWorkload(effect)) return [];
    // A worker sees the control plane's trouble too, but cannot be where it lies.
    if (scope === 'same-host' && isOfCluster(effect))
      return this.namesOf(scope, effect).filter((machine) => this.controlPlane.has(machine));
    if (scope !== 'same-subject') return this.namesOf(scope, effect);
    // A pod is `namespace/name`, a Service `name.namespace.svc` and an API its group.
    return (effect.subjects ?? []).concat(effect.aliases ?? []).flatMap((subject) => {
      if (subject.includes('/')) return namesOfPod(subject);
      const [word] = subject.split(/[.-]/, 1);
      const namespace = /([^.]+)\.svc$/.exec(subject)?.[1];
      return [subject, namespace ? `Service ${word} ${namespace}` : `API ${word}`];
    });
  }

  /** Where one program hosts the whole control plane, no part of it is a pod that needs the runtime. */
  isImmune(effect: Episode, cause: Episode): boolean {
    const isHosted = (): boolean => this.placesOf(effect).some(({ component }) => isAllInOne(component));
    return cause.topic.condition === 'runtime-down' && isOfCluster(effect) && isHosted();
  }

  isFromWorkload(episode: Episode): boolean {
    return this.placesOf(episode).every(({ isWorkload }) => isWorkload);
  }

  private placesOf(episode: Episode): readonly Place[] {
    if (!this.witnesses.has(episode)) this.witnesses.set(episode, this.context.places.of(episode.rows));
    return this.witnesses.get(episode)!;
  }

  /** Whether the trouble is one host's own, and the control plane is known to run on others. */
  isOnWorker(episode: Episode): boolean {
    const isWorker = ({ host }: Place): boolean => host !== undefined && !this.controlPlane.has(host);
    return !isOfCluster(episode) && this.controlPlane.size > 0 && this.placesOf(episode).every(isWorker);
  }

  private namesOf(scope: Scope, episode: Episode): string[] {
    if (scope === 'cluster') return [''];
    if (scope === 'same-process') return this.placesOf(episode).map(({ name }) => name);
    return episode.host ? [episode.host] : [...new Set(this.placesOf(episode).map(({ machine }) => machine))];
  }
}

function isOfCluster({ topic }: Episode): boolean {
  return extentOf(topic.condition) === 'cluster';
}
