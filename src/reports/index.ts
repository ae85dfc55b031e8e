import { diff } from './diff';
import { findings } from './findings';
import { incidents } from './incidents';
import { patterns } from './patterns';
import type { Report } from './report';
import { requests } from './requests';
import { stats } from './stats';
import { summary } from './summary';
import { traces } from './traces';

export const REPORTS: readonly Report[] = [incidents, findings, summary, traces, patterns, requests, stats, diff];
