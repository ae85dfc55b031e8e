import { PatternIndex } from '../../src/analysis/patterns/patterns';
import { exportChunks } from '../../src/export';
import { EXPORT_FORMATS } from '../../src/export/formats/format';
import { rowRange } from '../../src/model/rows';

export function sliceOf(store) {
  const rows = rowRange(store.firstRow, store.endRow);
  return { store, patterns: new PatternIndex(store), rows, query: '', title: 'test.log' };
}

/** The whole store in one format. */
export function exported(store, name, request = {}) {
  const format = EXPORT_FORMATS.find((candidate) => candidate.name === name);
  return Buffer.concat([...exportChunks({ ...sliceOf(store), format, ...request })]);
}

export const klogLine = (message, level = 'I') => `${level}0509 16:49:36.703000       1 server.go:10] ${message}\n`;

/** A request that spent 603 of its 605 ms in etcd. */
export const traceBlock = ({ agent = 'kubelet/v1.29.4', name = 'web-1', step = 'Txn call completed' } = {}) =>
  `I0509 16:49:37.355527       1 trace.go:236] Trace[63]: "Patch" audit-id:09181fab-65a9-4b7e-8fc8-4102c1a94519,client:10.0.0.7,name:${name},namespace:shop,resource:pods,url:/api/v1/namespaces/shop/pods/${name},user-agent:${agent},verb:PATCH (09-May-2026 16:49:36.750) (total time: 605ms):
Trace[63]: ["GuaranteedUpdate etcd3" key:/pods/shop/web-1,type:*core.Pod,resource:pods 605ms (16:49:36.750)
Trace[63]:  ---"${step}" 603ms (16:49:37.355)]
Trace[63]: [605.474214ms] [605.474214ms] END
`;
