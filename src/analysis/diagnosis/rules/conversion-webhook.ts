import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const conversionWebhook = messageRule({
  kind: 'conversion-webhook',
  summary: 'A conversion webhook fails, so that custom resources cannot be read.',
  examples: {
    firing: klog(
      'W',
      10,
      'failed to list widgets: conversion webhook for example.com/v1, Kind=Widget failed: connection refused',
    ),
    quiet: klog('I', 10, 'Adding GroupVersion example.com v1 to ResourceManager'),
  },
  matches: /conversion webhook for .* failed/,
  severity: 'error',
  label: 'conversion',
  title: (message) => `Conversion webhook failed for ${/Kind=(\w+)/.exec(message)?.[1] ?? 'a custom resource'}`,
  advice: 'Check the Service and pods that the CustomResourceDefinition names for conversion.',
});
