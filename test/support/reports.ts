// A report that passes the quality check, and three follow-up issues for it to suggest.
export const REPORT = `## Conclusion

The page is slow because every order is read with a query of its own. One join would fix it.

## Evidence

With 200 orders the log shows 201 queries and 3.1 s; with a join it shows one query and 40 ms. The loop is in src/orders.ts.

## Risks

The join needs an index on customer_id, and building that locks the table for about a minute.`;

export const SUGGESTED = [
  { title: 'Use a join', type: 'code', body: 'Replace the loop.' },
  { title: 'Measure it again', type: 'test', body: 'With 200 orders.' },
  { title: 'Look at the index', type: 'investigate', body: 'How long does it lock?' },
];

export function suggestions(heading = 'Suggested follow-up issues') {
  const boxes = SUGGESTED.map(({ title, type }, at) => `- [ ] ${at + 1}. [${type}] ${title}`).join('\n');
  return `## ${heading}\n\n${boxes}\n\n<!-- ccloop:follow-ups ${JSON.stringify(SUGGESTED)} -->`;
}
