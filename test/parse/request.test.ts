import { expect, test } from 'vitest';
import { readRequest } from '../../src/parse/kubernetes/request';

test.each([
  ['GET /api/v1/namespaces', 'list namespaces - - -'],
  ['GET /api/v1/namespaces/shop', 'get namespaces shop shop -'],
  ['PUT /api/v1/namespaces/shop/finalize', 'update namespaces shop shop finalize'],
  ['GET /api/v1/namespaces/shop/pods/', 'list pods shop - -'],
  ['POST /api/v1/namespaces/shop/serviceaccounts/web/token', 'create serviceaccounts shop web token'],
  ['APPLY /apis/apps/v1/namespaces/shop/deployments/web/scale', 'patch deployments shop web scale'],
  ['DELETE /api/v1/namespaces/shop/pods?labelSelector=a', 'deletecollection pods shop - -'],
  ['GET /apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode', 'get clusterroles - system:node -'],
  ['GET /api/v1/pods?watch=False', 'list pods - - -'],
  ['GET /api/v1/pods?allowWatchBookmarks=true', 'list pods - - -'],
  ['GET /api/v1/pods?watch', 'watch pods - - - long'],
  ['GET /api/v1/nodes?fieldSelector=metadata.name%3Dn1&watch=1', 'watch nodes - n1 - long'],
  ['GET /api/v1/watch/namespaces/shop/pods', 'watch pods shop - - long'],
  ['GET /api/v1/proxy/nodes/n1/metrics', 'proxy nodes - n1 - long'],
  ['GET /api/v1/nodes/n1/proxy/metrics/cadvisor', 'get nodes - n1 proxy long'],
  ['GET /api/v1/namespaces/shop/pods/100%', 'get pods shop 100% -'],
  ['GET /apis/apps/v1', 'get - - - -'],
  ['POST /healthz', 'post - - - -'],
  ['GET /debug/pprof/profile', 'get - - - - long'],
  ['GET /api/v1/<script>', 'list - - - -'],
])('%s is: %s', (line, expected) => {
  const { verb, resource, namespace, name, subresource, isLongRunning } = readRequest(...line.split(' '));
  const words = [verb, resource, namespace, name, subresource].map((word) => word || '-');

  expect([...words, ...(isLongRunning ? ['long'] : [])].join(' ')).toBe(expected);
});
