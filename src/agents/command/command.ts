import { tail } from '../../text/words.ts';
import { NO_SPEND } from '../../workflow/agent-result.ts';
import { type Agent, type StreamReader, UNATTENDED } from '../agent.ts';
import { afterGoodResult, withoutResult } from '../end-reason.ts';
import { said } from '../events.ts';

const LONGEST_ANSWER = 1_000_000;

/**
 * Any program that takes the prompt on stdin and prints its final text on stdout. It may well be a wrapper around
 * `wrapped`, so it shares that agent's accounts, login folder and needs.
 */
export function plainCommand(wrapped: Agent): Agent {
  return {
    kind: 'command',
    isProgram: () => false,
    invocation: (request) => ({
      argv: [...request.command, ...request.extraArgs],
      env: { ...UNATTENDED, ...(request.model && { AGENT_MODEL: request.model }) },
    }),
    reader,
    needs: wrapped.needs,
    provider: undefined,
    login: { ...wrapped.login, check: undefined },
    reportsCost: false,
    takesLease: wrapped.takesLease,
    accountPrefix: wrapped.accountPrefix,
  };
}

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
    result: (exit) => ({
      ...(exit.code === 0 && !exit.cutoff ? afterGoodResult(exit) : withoutResult(exit)),
      text: tail(answer.trim(), LONGEST_ANSWER),
      deniedTools: [],
      spend: NO_SPEND,
    }),
  };
}
