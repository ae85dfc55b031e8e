import { APISERVER, RESPONSES } from './apiserver';
import { CLIENT_GO } from './client-go';
import { CONTROLLER_MANAGER, SCHEDULER } from './controllers';
import { ETCD } from './etcd';
import { HOST } from './host';
import { KUBELET } from './kubelet';
import type { CatalogueEntry } from './rule';
import { STARTUP } from './startup';

/** The first rule that matches a line takes it, so those that name a deeper cause come first. */
export const CATALOGUE: readonly CatalogueEntry[] = [
  ...HOST,
  ...STARTUP,
  ...KUBELET,
  ...ETCD,
  ...APISERVER,
  ...CONTROLLER_MANAGER,
  ...SCHEDULER,
  ...RESPONSES,
  ...CLIENT_GO,
];
