import { diff } from './diff';
import { findings } from './findings';
import { patterns } from './patterns';
import type { Report } from './report';
import { requests } from './requests';
import { summary } from './summary';
import { traces } from './traces';

export const REPORTS: readonly Report[] = [findings, summary, traces, patterns, requests, diff];
