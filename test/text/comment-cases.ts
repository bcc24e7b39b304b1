// Comments by what they are to a worker whose login is `bot`. `APPROVED` marks the text of a review that approves.
// biome-ignore format: a table
export const COMMENTS = {
  note: [' /note fix later'],
  command: [
    '/retest', '/test all', '/lgtm\n/approve', '/cherry-pick release-1.2', '/assign @dev', 'bors r+', '@coderabbitai review',
    '@dependabot rebase', '@codex review', 'Thanks!\n/retest',
  ],
  'for-others': [
    '@dev can you look at this today?', '@dev can you look? It blocks the release.', '@dev please rename the flag', 'cc @dev',
    'What do you think, @dev?', '@acme/security PTAL', '@dev 麻烦你看一下', 'Hey @dev, thoughts?',
  ],
  approval: [
    'LGTM', 'ｌｇｔｍ！', 'Thanks a lot @bot 🎉', 'Looks good to me, thank you.', '👍', '+1', '好的，辛苦了', '> Done\n\nthx',
    'APPROVED Nice work, merging after the freeze.', 'Nice work, merging after the freeze.', 'Will merge once CI is green.',
    'APPROVED The retry logic is much easier to follow now.', 'Tested locally, works for me.', '验收通过', '可以了', '没问题，明天合并',
  ],
  request: [
    'LGTM, but rename the flag', 'Not ok', 'ok?', '谢谢，再补个测试', '不好的', '/notes is a 404', '/note/123 returns 404',
    '>= 0 here, not > 0', '> Should I also add tests?\n\nOK', '👎', '@bot retry', '@bot can you look at this?', '/test returns 404',
    'fix what the bot found', '@coderabbitai is right, fix it', '@dev suggested a map. Do that.', '@types/node is a dev dependency',
    '@dev can you look? Meanwhile, add a test.', 'Add a test, cc @dev', '/retest\nAnd pin the version', 'Test it', '测试一下', '验证',
    'Will merge once you fix the typo.', 'APPROVED Nice, but the header is misspelt', 'APPROVED The docstring describes the old flag.',
    '```suggestion\nreturn 1\n```', '验收不通过', '可以了吗', '@dev 说得对，改成 map',
    "@tom you're right that this needs a test", '@lisi 按你的方案改', '@alice I agree with you. Please apply your suggestion everywhere.',
    '@coderabbitai good catch, this needs fixing', '/build folder committed by mistake', '/review comments not addressed',
  ],
};
