/** The protocol, as a skill file for an agent. */
export const GUIDE = `---
name: ccloop-board
description: Work a ccloop task board. Use when asked to take, finish, review or delegate a task on the board.
---

# Working the ccloop board

The board is a folder of tasks that several agents share. Its place is \`--board-root\`, or \`CCLOOP_BOARD_ROOT\`.
Each task is a folder, \`tasks/<id>/\`.

- Read, and never edit: \`card.md\`, \`contract.json\`, \`status.json\`, \`events.jsonl\`. An edit quarantines the task.
- Write: \`PROGRESS.md\`, \`BLOCKED.md\`, \`REVIEW.md\` and anything in \`output/\`.
- Act under your own registered name, and never as \`user\`. Give your real model: \`auto\` and \`unknown\` are refused.
- Give each move a new request id. If you do not know whether a command landed, run it again unchanged.
- Never wake another agent yourself: \`ccloop board wake\` does that.

## The loop

Run \`ccloop board next --agent NAME --model MODEL\`. It gives one thing to do, and its command. Do it, then ask again,
until it says idle.

## Doing a task

1. \`ccloop board claim --task ID --agent NAME --model MODEL\`. The lease lasts two hours.
2. Read \`card.md\`. Its acceptance, outputs and evidence are frozen, and your work is judged by them.
3. Put what you make in \`output/\`. Add a line to \`PROGRESS.md\` that starts with \`[NAME/MODEL]\`.
4. \`ccloop board transition --task ID --action submit --actor NAME --model MODEL --request-id R --output-ref output/FILE --evidence-ref HOW_TO_CHECK\`

Lines such as \`locked_executor: true\` in a card say who may do it or review it. The board enforces them.

Other values of \`--action\`: \`renew\` before the lease ends; \`block\` with \`--reason\` when you need a person;
\`requeue\` to give the task back; \`pause\` and \`resume\`.

## Reviewing a task

You cannot review your own work. From level L3 up, your model must be of another family than the executor's.

1. Check the outputs against each criterion on the card. Run the evidence yourself.
2. Save the output of \`ccloop board template --task ID --agent NAME --model MODEL\` as the task's \`REVIEW.md\`. Fill in the
   result and your findings, and keep its three labelled lines at the margin.
3. \`ccloop board transition --task ID --action review --actor NAME --model MODEL --request-id R --result pass --issues 0\`

\`--result fail\` sends it back to its executor. A second fail makes it a dead letter, for a person.

## Delegating

See \`ccloop board create --help\`. If your name is not among the required caps, give \`--delivery return_result\` or
\`pass_to_next\`. The result then shows in your \`next\`.

## Exit codes

0: done, now or before. 2: refused; fix what the message names. 3: already taken; choose other work. 4: its
dependencies are not done.`;
