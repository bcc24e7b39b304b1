// An agent, or an app of pm2's, that tells the time ten times a second, by a clock that all processes share.
setInterval(() => console.log(`said at ${process.hrtime.bigint()} ns`), 100);
