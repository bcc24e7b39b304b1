import { tail } from '../../text/words.ts';
import { NO_SPEND } from '../../workflow/agent-result.ts';
import { type Agent, type StreamReader, UNATTENDED } from '../agent.ts';
import { claudeNeeds } from '../claude/needs.ts';
import { said } from '../events.ts';
import { afterGoodResult, withoutResult } from '../verdicts.ts';

const LONGEST_ANSWER = 1_000_000;

/** Any program that takes the prompt on stdin and prints its final text on stdout. */
export const command: Agent = {
  kind: 'command',
  invocation: (request) => ({
    argv: [...request.command, ...request.extraArgs],
    env: { ...UNATTENDED, ...(request.model && { AGENT_MODEL: request.model }) },
  }),
  reader,
  // It may well wrap Claude Code, whose folder is the one that its account names.
  needs: claudeNeeds,
};

function reader(): StreamReader {
  let answer = '';
  return {
    read(line) {
      answer += `${line}\n`;
      if (answer.length > 2 * LONGEST_ANSWER) answer = tail(answer, LONGEST_ANSWER);
      return said(line);
    },
    // Such a program may well print nothing until it is done.
    phase: () => 'in-tool',
    ending: (exit) => ({
      ...(exit.code === 0 && !exit.cutoff ? afterGoodResult(exit) : withoutResult(exit)),
      text: tail(answer.trim(), LONGEST_ANSWER),
      deniedTools: [],
      spend: NO_SPEND,
    }),
  };
}
