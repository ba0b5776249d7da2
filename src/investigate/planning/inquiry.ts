import type { TierName } from '../../decide/tiers/tier.ts';
import { type AgentTask, runAgent } from '../../models/agent.ts';
import type { Call, Model } from '../../models/model.ts';
import type { ChatClient } from '../../models/providers.ts';
import type { Purse } from '../../models/purse.ts';
import type { Facts } from '../verify.ts';
import type { Trace } from './trace.ts';

export interface Staff {
  tier: TierName;
  model: Model<ChatClient>;
}

/** What the planner and its readers share during one investigation. */
export interface Inquiry {
  facts: Facts;
  trace: Trace;
  purse: Purse;
  until: number;
  reader: Staff;
  readersSent: number;
  /** Counting this one. */
  tries: number;
  bill(call: Call, role: string, tier: TierName): void;
}

type Task = Pick<AgentTask, 'instructions' | 'prompt' | 'tools' | 'maxTurns' | 'outputTokens' | 'isDone'>;

/** These put their own, better steps in the trace. */
const SELF_TRACED = ['send_readers', 'report', 'submit_finding'];

/** Runs the planner or a reader within the investigation's caps, and traces it. */
export function work(
  { trace, purse, until, bill }: Inquiry,
  who: string,
  { tier, model }: Staff,
  task: Task,
): Promise<string> {
  return runAgent(model, {
    ...task,
    purse,
    until,
    onCall(call) {
      bill(call, who.replace(/ \d+$/, ''), tier);
      trace.addTurn(who, call);
    },
    onTool(what, input, result) {
      const values = typeof input === 'object' && input ? Object.values(input) : [input];
      const text = values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value))).join(' ');
      if (!SELF_TRACED.includes(what) || result.startsWith('Error')) trace.add({ who, what, text, result });
    },
  });
}
