// Reports written for this table and labelled by a model.

export const GOOD_REPORTS = {
  'unfamiliar headings':
    '## What upstream changed\nThe provider now sends each callback twice when the first reply is slow.\n## Implications for us\nOrders are inserted twice until the handler remembers what it has seen.',
  'one paragraph that names things':
    'The flag is read only in `config/load.ts`, and nothing has set it since version 3. Removing it changes no behaviour, and the suite stays green without it.',
  'in German':
    '## Ursache\nDer Zwischenspeicher unterscheidet die Mandanten nicht.\n## Folgen\nKunden sehen fremde Preise, bis der Schlüssel den Mandanten enthält.',
  自拟标题:
    '## 上游的变化\n支付平台在响应慢的时候会把回调再发一遍。\n## 对我们的影响\n处理函数不记得见过哪些回调，订单就会被写入两次。',
  'cause and fix':
    '## Cause\nThe cache key omits the tenant, see src/cache.ts:12, so tenants share entries.\n## Fix\nAdd the tenant id to the key.\n## Risks\nA cold cache for an hour.',
  原因和方案:
    '## 原因\n我在本地用 200 个订单复现，日志显示 201 次查询。\n## 解决方案\n改成一次联表查询。\n## 风险\n加索引会锁表一分钟。',
  'a verdict in bold':
    '**Yes, it is safe to upgrade.** Nothing we use was removed in v5.\n## What I checked\nI ran the suite on v5, and all 212 are green.\n## Risks\nThe router changed its wildcard syntax.',
  'a verdict in its heading':
    '## Conclusion: safe to upgrade\n## What I checked\nI ran the suite on v5 and read the changelog; router.ts:12 is the only caller.\n## Risks\nThe router changed its wildcard syntax, which two routes use.',
  'a bold verdict after a lead-in':
    'I have everything I need.\n\n**PASS** — in all 12 scenarios.\n## What I checked\nI ran the suite on v5 and read the changelog.\n## Risks\nThe router changed its wildcard syntax.',
  'findings and conclusion': `## Findings
The webhook handler writes the order before it checks the event id, so a retry from the provider inserts a second row. I saw 14 such pairs in yesterday's data.
## Conclusion
Add a unique index on the event id and treat the conflict as success.`,
  'a short test run': `## Summary
All 42 tests of the checkout flow pass on Node 20 and 22.
## Results
- unit: 36 passed
- browser: 6 passed, none flaky in ten repeats
## Risks
Safari was not available here.`,
  'bold lines as headings': `**TL;DR**
Keep Postgres. The slow page comes from one missing index and not from the database.

**What I measured**
The listing query takes 2.3 s without the index on orders(user_id) and 11 ms with it.`,
  'bold lead-ins': `**Verdict:** the upgrade is safe to ship this week.

**Evidence:** the whole suite passed against version 5, and the two removed functions are not called anywhere in the repository.

**Risks:** the plugin for exports has no tests.`,
  'plain labels': `Conclusion: the leak is in the image cache, which never evicts entries.
Evidence: heap snapshots an hour apart show the map growing from 3,000 to 91,000 entries.
Next steps: bound it to 5,000 entries.`,
  'underlined headings': `Recommendation
==============
Move the nightly export to a queue, so that one slow customer no longer delays the others.

Limits
------
I could only try it with the sample data, which has forty customers.`,
  'free headings': `## Why the build is slow
Type checking runs three times, once in each package, and takes 70% of the wall time.
## The way forward
We should switch to project references. A trial brought the build from nine minutes to four.`,
  'a table of options': `# Choosing a queue
## Options
| | Cost | Effort |
|---|---|---|
| SQS | low | two days |
| Kafka | high | three weeks |
## Recommendation
SQS is enough for the present two hundred messages a minute, and nobody has to operate it.`,
  'a lead and one section': `The crash on start is caused by an empty locale file that the translation job uploaded on Tuesday.

## Evidence
Restoring the previous \`de.json\` makes the app start, and emptying any other locale file brings the crash back.`,
  'nested under the conclusion': `## Conclusion
### For the web app
Nothing needs to change, as it already sends the new header.
### For the mobile app
Versions before 4.2 will be rejected from March, which is 8% of active devices.`,
  'ends with a stock phrase': `## Result
The bug no longer reproduces on main: the fix for the date parser covered it.
## Evidence
The script from the issue ran fifty times in three time zones without a failure.

No further action required.`,
  'a failing test run': `### Outcome
Three of the 120 migration tests fail on MySQL 8.4, all because of the removed authentication plugin.
### Output
\`\`\`
FAIL migrate/users.test.ts  ER_PLUGIN_IS_NOT_LOADED
\`\`\``,
  'numbered headings': `1. Goal
Find out whether the free tier of the maps API covers our use.

2. Known facts
We load about 31,000 maps a month. The current allowance is unverified, as I had no network.

3. Recommendation
Check the price page, then cache the static previews.`,
  'emoji headings': `## ✅ Bottom line
The rate limiter works as documented, also across two servers.
## 🔍 How I checked
I sent 500 requests in ten seconds from one key: exactly 100 passed and the rest got status 429.`,
  'wrapped in a fence': `\`\`\`markdown
## Conclusion
The flaky test shares a port with its neighbour and fails whenever both run at once.
## Evidence
\`\`\`sh
npx vitest --repeat 50   # 7 failures, each with EADDRINUSE on port 3000
\`\`\`
\`\`\``,
  一句话结论: `## 一句话结论
重复扣款来自回调重试，加唯一索引即可解决。
## 已知事实
昨天的日志里有十四次重复回调，间隔都是十五秒。
## 风险
历史数据需要先去重。`,
  三句话结论: `### 三句话结论
1. 现有方案撑得住双十一。
2. 瓶颈在库存服务的行锁。
3. 不必分库。
### 压测数据
每秒三千单时，下单接口的延迟是 180ms，错误率为零。`,
  核心结论: `**核心结论**
小程序内不能直接跳转外部支付，需要改用平台自带的支付能力。

**官方依据**
平台运营规范的相关条款（未核验，当前环境无法访问外网）。`,
  结论摘要: `一、结论摘要
导出超时是因为一次性把全部订单读入内存。
二、证据
十万条订单时内存涨到 2GB，进程被系统杀掉。
三、下一步
改为游标分批读取。`,
  推荐方案: `# 短信服务选型
## 方案对比
甲厂商便宜但不支持海外号码；乙厂商贵两成，覆盖一百多个国家。
## 推荐方案
国内用甲，海外用乙，由同一个接口按区号分流。`,
  方括号标题: `【结论】登录页白屏是旧版浏览器不支持可选链语法导致的。
【复现】用 Chrome 79 打开即可看到语法错误。
【风险】降低编译目标会让包体积增加约百分之六。`,
  冒号标题: `结论：优惠券叠加的十二个用例全部通过。
测试范围：满减、折扣和免邮的两两组合，以及过期券。
遗留风险：没有覆盖并发领取的场景。`,
  井号后无空格: `##测试结果
注册、登录和找回密码三条流程均正常，共二十六个用例。
##未覆盖
第三方登录需要真实账号，本次没有验证，上线前请人工走一遍。`,
  自由标题: `## 为什么变慢
上周新增的审计中间件对每个请求都同步写盘，实测每次多花四十毫秒。
## 怎么办
综上，把写盘改成批量异步即可，不需要扩容。`,
  繁體: `## 結論
搜尋結果錯亂是因為索引沒有隨商品下架而更新。
## 證據
抽查五十筆已下架商品，其中十九筆仍然可以被搜尋到，最久的已經下架兩個月。`,
};

export const BAD_REPORTS = {
  empty: ['', 'no content'],
  'report complete': ['Report complete.', 'no content'],
  'no further action': ['Investigation complete. No further action required.', 'no content'],
  'stock phrases under headings': [
    '## Conclusion\nReport complete.\n## Risks\nNo further action required.',
    'no content',
  ],
  'stock phrases at length': ['## Summary\nReport complete.\n'.repeat(30), 'no content'],
  报告已完成: ['报告已完成，无需进一步操作。', 'no content'],
  'a skeleton': ['## Goal\nTBD\n## Findings\nTBD\n## Risks\nTODO\n## Conclusion\nTBD', 'no content'],
  只有提纲: ['## 一句话结论\n待补充\n## 已知事实\n待补充\n## 风险\n待定', 'no content'],
  'a few words': ['## Conclusion\nIt works.\n## Evidence\nI tried it.', 'too short'],
  太短: ['## 结论\n可以做。\n## 风险\n不大。', 'too short'],
  'a promise': ['The tests are still running in the background. I will report when they finish.', 'no content'],
  'a pointer to a file': ['I have written the full report to docs/investigation.md. Please take a look.', 'no content'],
  'one lump': [
    'I looked at the handler and the queue and the logs, and the results suggest that retries are involved, so I recommend an index, although there are risks with old rows and someone would have to look at those before anything is deployed.',
    'no sections',
  ],
  'a title over one lump': [
    '# Report\nI looked at the handler and the queue and the logs, and the results suggest that retries are involved, so I recommend an index, although there are risks with old rows.',
    'no sections',
  ],
  一整段: [
    '我看了回调和队列的代码，也翻了日志，发现可能和重试有关，建议加一个索引，不过旧数据有一些风险，上线之前最好有人再看一下具体的情况。',
    'no sections',
  ],
  'an empty conclusion': [
    '## Background\nThe service receives callbacks from the payment provider and stores them.\n## Evidence\nThe logs of the last week hold 3,100 callbacks, from eleven different addresses.\n## Conclusion\n',
    'no conclusion',
  ],
  'a long pointer': [
    'I have finished the investigation as requested.\n\nThe full report is saved to `docs/reports/2026-webhook-retries.md`, with all 3 options and their risks.\n\nLet me know if you would like me to go deeper into any of them.',
    'no content',
  ],
  'a plan': [
    "I'll start by reading `src/pay.ts` and its two callers.\n\nNext, let me run the suite to see whether the failure shows up on Node 20 as well as on Node 22.",
    'no content',
  ],
  指向文件: [
    '完整的报告已写入 docs/report.md，其中包含了三个方案的详细对比以及各自的风险。如有其他问题，请随时告诉我。',
    'no content',
  ],
  'one sentence, repeated': ['## Notes\nEverything was looked at with care.\n'.repeat(9), 'too short'],
  'only follow-ups': [
    'Done.\n## Suggested follow-up issues\n- [ ] 1. Add a unique index on the event id, as the results recommend\n- [ ] 2. [test] Cover the retry of a callback, and measure the risks of the old rows in production',
    'too short',
  ],
};
